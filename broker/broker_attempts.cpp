#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "agents/told_to_end.hpp"
#include "base/handlers.hpp"
#include "broker/broker.hpp"
#include "broker/grade.hpp"

namespace gridq {

void Broker::on_neighbour(AgentId neighbour, bool up) {
  if (up && role_of(neighbour) == Role::router) {
    tell_neighbour(neighbour, {{next_advert()}});
  }
  routes_.on_neighbour(neighbour, up);
}

void Broker::on_message(const Path& path, Message message) {
  if (const auto* advert = std::get_if<Advert>(&message)) {
    routes_.on_advert(*advert);
    return;
  }
  ResourceState* const resource = roster_.find(path.front());
  if (resource == nullptr) {
    return;
  }
  resource->rate = rate_from(resource->id);
  std::visit(
      Handlers{[&](const Started& started) {
                 if (Attempt* const attempt = attempt_from(resource->id, started.ticket)) {
                   on_started(*attempt);
                 }
               },
               [&](Pending& pending) {
                 if (Attempt* const attempt = attempt_from(resource->id, pending.ticket)) {
                   attempt->pending_for = std::move(pending.reason);
                 }
               },
               [&](const Wanted& wanted) { on_wanted(*resource, wanted); },
               [&](const Pause& pause) { on_pause(*resource, pause); },
               [&](const Withdrawn& withdrawn) { on_withdrawn(*resource, withdrawn.ticket); },
               [&](Result& result) { on_result(*resource, std::move(result)); },
               [&](const Receipt& receipt) { transfers_.on_receipt(resource->id, receipt); },
               [&](const Holdings& holdings) { on_holdings(*resource, holdings); },
               [&](const DiskTrouble& trouble) { on_disk_trouble(*resource, trouble); },
               [&](const Farewell& /*farewell*/) { on_farewell(*resource); },
               [&](const Readings& readings) {
                 if (replica_watcher_ != nullptr) {
                   replica_watcher_->on_readings(readings);
                 }
               },
               Ignore<std::monostate, Advert, Dispatch, Release, Renew, PollReplicas, Amend,
                      Withdraw, Stop, Signal>{}},
      message);
}

void Broker::set_drained(const std::string& resource, bool drained) {
  roster_.named(resource).drained = drained;
  roster_.note_change();
  dispatcher_.on_resources_changed();
}

std::string Broker::remark_on(const ResourceState& resource) const {
  if (!resource.disk_trouble.empty()) {
    return "tasks wait for its disk: " + resource.disk_trouble;
  }
  if (!resource.aside_until || *resource.aside_until <= now()) {
    return {};
  }
  return fmt::format("set aside for {:.0f}s more: {}",
                     std::ceil((*resource.aside_until - now()).value()), resource.aside_reason);
}

void Broker::save_tables(Learned& learned) const {
  placement().save(learned.tables["placement"]);
  if (!settings().policy.frozen) {
    track_record_.save(learned);
  }
}

void Broker::load_tables(Learned& learned) { placement().load(learned.tables["placement"]); }

Assignment& Broker::launch(Backlog::Taken task, Choice choice) {
  ++task.tries.dispatches;
  task.tries.allowance = choice.allowance;
  choice.bid.waited = now() - (task.job->view.submitted + task.job->blocked);
  ResourceState& resource = roster_.resources()[choice.resource->index];
  Attempt& attempt = track({.job = task.job,
                            .resource = &resource,
                            .tries = task.tries,
                            .avoid = std::move(task.avoid),
                            .choice = std::move(choice)},
                           task.tasks.first, journal_.opening());
  journal_.record(record_of(attempt));
  journal_.when_durable([this, ticket = attempt.ticket()] { announce(ticket); });
  return attempt.placed;
}

Attempt& Broker::track(Attempt draft, std::uint32_t task, std::uint64_t opening) {
  measure(*draft.job, task);
  const JobView& job = draft.job->view;
  draft.id = {id(), opening, {job.id, task}, draft.tries.dispatches};
  draft.placed = {
      {ticket_of(draft.id), &job, draft.resource, now(), now() >= job.deadline, job.data_size},
      draft.job};
  draft.placed.tries = draft.tries;
  draft.job->promised += draft.tries.allowance;
  Attempt& attempt = attempts_.add(std::move(draft));
  roster_.count_attempt(*attempt.resource, job, true, now());
  files_.open(attempt.ticket(), attempt.id.task);
  if (attempt.inherited) {
    files_.resume(attempt.ticket());
  }
  transfers_.open(attempt.ticket(),
                  {attempt.resource->id, job.terms.job_class, job.due(),
                   settings().classes.key_of(job.terms.job_class)},
                  files_.kept(attempt.ticket()));
  return attempt;
}

void Broker::announce(Ticket ticket) {
  Attempt* const attempt = attempts_.find(ticket);
  if (attempt == nullptr) {
    return;  // It was cancelled while it was being stored.
  }
  const std::uint8_t stream_version = stream_version_for(*attempt->resource);
  if (!files_.list_input(ticket, stream_version, attempt->resource->advertised.cache)) {
    return;
  }
  AttemptFiles::Packed packed = files_.pack(ticket);
  if (!packed.problem.empty()) {
    settle(*attempt, {Ending::Kind::files_failed, 0, std::move(packed.problem)});
    return;
  }
  const JobView& job = attempt->job->view;
  attempt->sent_size = packed.input_size;
  attempt->round = leases_.round(*attempt->resource);
  const Assignment& placed = attempt->placed;
  const Estimate estimate = placed.known ? placed.estimate : Estimate{};
  Needs needs = job.needs();
  needs.memory = std::max(needs.memory, attempt->tries.memory);
  attempt->awaits_wanted = !packed.cacheable.empty();
  send(attempt->resource->id,
       Dispatch{.attempt = attempt->id,
                .job_class = job.terms.job_class,
                .needs = needs,
                .time_left = job.deadline - now(),
                .return_time = estimate.output,
                .input_size = packed.input_size,
                .program = std::move(packed.program),
                .service = estimate.cpu,
                .class_key = settings().classes.key_of(job.terms.job_class),
                .claim = placed.claim_at(now()),
                .usual_memory = placed.usual_memory,
                .no_pause = job.terms.no_pause,
                .stream_version = std::max<std::uint8_t>(stream_version, links_and_times),
                .bid = attempt->choice.bid,
                .restartable = job.terms.restartable,
                .cacheable = std::move(packed.cacheable),
                .paid_time = paid_time_of(*attempt)});
  if (!attempt->awaits_wanted) {
    transfers_.offer(ticket, packed.input_size, estimate.cpu + estimate.output);
  }
  note_files(*attempt);
  leases_.watch(*attempt->resource);
}

Attempt* Broker::attempt_from(AgentId sender, Ticket ticket) {
  Attempt* const attempt = attempts_.find(ticket);
  return attempt != nullptr && attempt->resource->id == sender ? attempt : nullptr;
}

void Broker::on_started(Attempt& attempt) {
  if (!std::exchange(attempt.started, true)) {
    ++attempt.tries.starts;
    journal_.record(record_of(attempt));
    dispatcher_.on_started(attempt.placed);
    if (attempt.job->view.needs().is_replica()) {
      replica_watcher_->on_started(attempt.id.task.job);
    }
  }
}

void Broker::on_pause(const ResourceState& resource, const Pause& pause) {
  if (Attempt* const attempt = attempt_from(resource.id, pause.ticket)) {
    const Attempt* const overtaker = attempts_.find(pause.overtaker);
    dispatcher_.on_pause(attempt->placed, pause.paused,
                         overtaker != nullptr ? overtaker->id.task.job : JobId{});
  }
}

void Broker::on_withdrawn(const ResourceState& resource, Ticket ticket) {
  if (Attempt* const attempt = attempt_from(resource.id, ticket);
      attempt != nullptr && !attempt->started) {
    dispatcher_.on_withdrawn(attempt->placed);
    queue_again(*attempt, record_of(*attempt));
    retire(*attempt);
  }
}

bool Broker::lend(Ticket lender, JobId job) {
  Attempt* const attempt = attempts_.find(lender);
  const auto awaited = jobs_.find(job);
  if (attempt == nullptr || awaited == jobs_.end() || attempt->job == &awaited->second ||
      attempt->job->view.needs().is_replica()) {
    return false;
  }
  dispatcher_.lend(attempt->placed, awaited->second);
  return true;
}

void Broker::end_loan(Ticket lender) {
  if (Attempt* const attempt = attempts_.find(lender)) {
    dispatcher_.end_loan(attempt->placed);
  }
}

void Broker::on_result(ResourceState& resource, Result result) {
  Attempt* const attempt = attempt_from(resource.id, result.ticket);
  if (attempt == nullptr) {
    release(resource.id, result.ticket);  // An attempt that was given up on can still report.
    return;
  }
  if (attempt->storing) {
    return;
  }
  on_started(*attempt);
  placement().on_load(resource, result.load, now());
  resource.reports = result.classes;
  track_record_.on_price(resource.family(), result.price);
  attempt->result = std::move(result);
  finish_if_whole(*attempt);
}

void Broker::on_chunk(AgentId sender, const Chunk& chunk, const Payload& payload) {
  if (transfers_.on_chunk(sender, chunk, payload)) {
    finish_if_whole(*attempts_.find(chunk.ticket));
  }
}

void Broker::finish_if_whole(Attempt& attempt) {
  if (!attempt.result || transfers_.received(attempt.ticket()) < attempt.result->output_size) {
    return;
  }
  if (attempt.job->view.terms.has_checkpoints &&
      transfers_.received(attempt.ticket()) > attempt.result->output_size) {
    settle(attempt,
           attempt.result->ending);  // The stream broke off, so they may have come in part.
    return;
  }
  attempt.storing = !files_.store_output(attempt.ticket(), attempt.result->ending.succeeded());
  if (attempt.storing) {
    return;
  }
  note_files(attempt);
  Ending ending = attempt.result->ending;
  pay(attempt, ending.succeeded() && now() <= attempt.job->view.deadline,
      spent_by(attempt.placed, ending.succeeded(), now()));
  if (!was_told_to_end(ending) && !attempt.job->view.needs().is_replica()) {
    track_record_.add(attempt.job->view.terms.name, attempt.resource->family(), ending.succeeded(),
                      attempt.result->usage);
  }
  if (settings().policy.quarantine && placement().quarantines() && !was_told_to_end(ending) &&
      !ending.lacked_memory && !attempt.job->view.needs().is_replica()) {
    quarantine_.on_outcome(*attempt.resource, attempt.placed, !ending.succeeded(), now());
    review_quarantine_.ring_by(quarantine_.review(now()));
  }
  if (std::optional<std::string> problem = files_.deliver(attempt.ticket(), ending.succeeded())) {
    ending = {Ending::Kind::files_failed, 0, std::move(*problem)};
  }
  settle(attempt, std::move(ending));
}

void Broker::on_files_failure(Ticket ticket, Ending ending) {
  if (Attempt* const attempt = attempts_.find(ticket)) {
    settle(*attempt, std::move(ending));
  }
}

void Broker::on_spool_change(Ticket ticket) {
  transfers_.on_spool_change(ticket);
  if (Attempt* const attempt = attempts_.find(ticket)) {
    finish_if_whole(*attempt);
  }
}

void Broker::on_disk_room(Ticket ticket, Bytes offset) {
  if (Attempt* const attempt = attempts_.find(ticket)) {
    attempt->storing = false;
    transfers_.receive_anew(ticket, offset);
  }
}

/// A task whose input finds no room goes elsewhere. It waits if it has met that everywhere.
void Broker::on_disk_trouble(ResourceState& resource, const DiskTrouble& trouble) {
  resource.disk_trouble = trouble.reason;
  for (const Ticket ticket : trouble.unstarted) {
    Attempt* const attempt = attempt_from(resource.id, ticket);
    if (attempt == nullptr || attempt->started) {
      continue;
    }
    const auto is_untried = [&](const ResourceState& other) {
      return &other != &resource && other.usable() && other.disk_trouble.empty() &&
             satisfies(other, attempt->job->view.terms.requirements) &&
             std::ranges::count(attempt->avoid, other.id) == 0;
    };
    if (std::ranges::any_of(roster_.resources(), is_untried)) {
      attempt->avoid.push_back(resource.id);
      lose(*attempt, "has no room for the input");
    }
  }
}

void Broker::on_holdings(ResourceState& resource, const Holdings& holdings) {
  if (holdings.round <= leases_.first_round() || holdings.round > leases_.round(resource)) {
    return;  // It answers a question from before this broker restarted.
  }
  placement().on_load(resource, holdings.load, now());
  resource.disk_trouble.clear();
  const bool rerouted = leases_.on_answer(resource, holdings.round);
  std::unordered_map<Ticket, Holding> held;
  for (const Holding& holding : holdings.attempts) {
    held.emplace(holding.ticket, holding);
    if (attempt_from(resource.id, holding.ticket) == nullptr) {
      release(resource.id, holding.ticket);
    }
  }
  for (Attempt* attempt : attempts_.at(resource)) {
    if (!attempt->round || *attempt->round >= holdings.round) {
      continue;  // It left after the question did.
    }
    const auto holding = held.find(attempt->ticket());
    // Its files may have changed since a broker that is now gone began to send them.
    if (holding == held.end() || (attempt->inherited && !holding->second.has_input)) {
      lose(*attempt, "restarted");
      continue;
    }
    if (holding->second.started) {
      on_started(*attempt);
      dispatcher_.on_pause(attempt->placed, holding->second.paused, {});
    }
    dispatcher_.repeat_amendment(attempt->placed);
    if (attempt->placed.stopping) {
      ask_to_stop(*attempt);
    }
    transfers_.on_renewal(attempt->ticket(), rerouted);
    take_back_if_stayed(*attempt);
  }
  dispatcher_.wake();
}

}  // namespace gridq
