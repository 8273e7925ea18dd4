#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "broker/broker.hpp"

namespace gridq {
namespace {

/// How often a task is tried again after a failed launch or a lost resource.
constexpr std::uint32_t most_mishaps = 4;

bool is_mishap(const Ending& ending) {
  return ending.kind == Ending::Kind::launch_failed || ending.kind == Ending::Kind::lost;
}

/// Those whose memory and GPUs this class has not yet claimed. A task sent to any other would only
/// wait there, and be counted as a busy core.
std::vector<const Site*> with_room(Candidates candidates, const JobView& job,
                                   const Attempts& attempts) {
  std::map<const Site*, Needs> claimed;
  for (const auto& [task, attempt] : attempts.all()) {
    if (const JobView& other = attempt.job->view;
        other.job_class == job.job_class && !other.needs.is_replica()) {
      claimed[attempt.member].memory += other.needs.memory;
      claimed[attempt.member].gpus += other.needs.gpus;
    }
  }
  std::vector<const Site*> sites;
  std::ranges::copy_if(candidates, std::back_inserter(sites), [&](const Site* site) {
    const Needs& taken = claimed[site];
    return Needs{job.needs.cpus, job.needs.memory + taken.memory, job.needs.gpus + taken.gpus}.fit(
        site->capacity);
  });
  return sites;
}

}  // namespace

void Broker::on_neighbour(AgentId neighbour, bool up) {
  if (up && role_of(neighbour) == Role::router) {
    tell_neighbour(neighbour, {{next_advert()}});
  }
  if (!up) {
    // The link may be back before the paths are found again, and then they would look unchanged.
    for (const Member& member : roster_.members()) {
      if (member.reachable && path_to(member.id)[1] == neighbour) {
        disturbed_.insert(member.id);
      }
    }
  }
  routes_stale_ = true;
  find_paths_.ring_soon();
}

void Broker::on_message(const Path& path, Message message) {
  if (const auto* advert = std::get_if<Advert>(&message)) {
    on_advert(*advert);
    return;
  }
  Member* const member = roster_.find(path.front());
  if (member == nullptr) {
    return;
  }
  member->rate = rate_from(member->id);
  if (const auto* started = std::get_if<Started>(&message)) {
    if (Attempt* const attempt = attempt_from(member->id, started->ticket)) {
      on_started(*attempt);
    }
  } else if (auto* result = std::get_if<Result>(&message)) {
    on_result(*member, std::move(*result));
  } else if (const auto* receipt = std::get_if<Receipt>(&message)) {
    transfers_.on_receipt(member->id, *receipt);
  } else if (const auto* holdings = std::get_if<Holdings>(&message)) {
    on_holdings(*member, *holdings);
  } else if (std::holds_alternative<Farewell>(message)) {
    on_farewell(*member);
  } else if (const auto* readings = std::get_if<Readings>(&message);
             readings != nullptr && replica_watcher_ != nullptr) {
    replica_watcher_->on_readings(*readings);
  }
}

void Broker::on_advert(const Advert& advert) {
  if (!topology_.learn(advert)) {
    return;
  }
  if (advert.role == Role::resource) {
    Member& member = roster_.named(advert.name);
    roster_.set_capacity(member, advert.capacity);
    member.incarnation = advert.incarnation;
    disturbed_.insert(member.id);  // It advertises only when a link of its own has come up.
  }
  // A router that comes back as a resource leads nowhere any more.
  routes_stale_ = routes_stale_ || advert.role != Role::resource || advert.incarnation > 1;
  find_paths_.ring_soon();
}

void Broker::update_path(Member& member) {
  static const Path none;
  const auto route = routes_.find(member.id);
  const Path& path = member.incarnation == 0 || route == routes_.end() ? none : route->second;
  if (path != path_to(member.id) || disturbed_.contains(member.id)) {
    member.reachable = !path.empty();
    set_path(member.id, path);
    leases_.on_rerouted(member);
  }
}

void Broker::find_paths() {
  std::vector<Member*> members;
  if (std::exchange(routes_stale_, false)) {
    routes_ = paths();
    for (Member& member : roster_.members()) {
      members.push_back(&member);
    }
  } else {
    for (const AgentId resource : disturbed_) {
      members.push_back(roster_.find(resource));
    }
    std::ranges::sort(members, {}, &Member::index);
  }
  for (Member* member : members) {
    update_path(*member);
  }
  disturbed_.clear();
  roster_.note_change();
  dispatch_.ring_soon();
}

std::vector<AgentId> Broker::neighbours_of(AgentId agent) const {
  if (agent == id()) {
    return neighbours();
  }
  const auto advert = topology_.adverts().find(agent);
  return advert == topology_.adverts().end() ? std::vector<AgentId>{} : advert->second.neighbours;
}

void Broker::set_drained(const std::string& resource, bool drained) {
  roster_.named(resource).drained = drained;
  roster_.note_change();
  dispatch_.ring_soon();
}

std::string Broker::remark_on(const Member& member) const {
  if (!member.aside_until || *member.aside_until <= now()) {
    return {};
  }
  return fmt::format("set aside for {:.0f}s more: {}",
                     std::ceil((*member.aside_until - now()).value()), member.aside_reason);
}

void Broker::save_tables(Learned& learned) const { placement_->save(learned.tables["placement"]); }

void Broker::load_tables(Learned& learned) { placement_->load(learned.tables["placement"]); }

void Broker::dispatch() {
  dispatch_.ring_by(quarantine_.review(now()));
  for (Backlog::Queue* queue : backlog_.queues()) {
    while (!queue->empty()) {
      Candidates candidates = queue->candidates(roster_);
      std::vector<const Site*> roomy;
      if (const Needs& needs = queue->front().needs;
          !needs.is_replica() && (needs.memory > Bytes{} || needs.gpus > 0)) {
        candidates = roomy = with_room(candidates, queue->front(), attempts_);
      }
      if (candidates.empty()) {
        break;
      }
      measure(*queue->front_lot().job, queue->front_lot().tasks.first());
      Decision decision = placement_of(queue->front()).place(*queue, candidates, now());
      if (const Hold* hold = std::get_if<Hold>(&decision)) {
        GRIDQ_CHECK(hold->until > now());
        dispatch_.ring_by(hold->until);
        break;
      }
      auto& choice = std::get<Choice>(decision);
      choice.rationale.candidates = static_cast<std::uint32_t>(candidates.size());
      Backlog::Taken task = backlog_.take_one(*queue, *choice.job);
      launch(std::move(task), std::move(choice));
    }
  }
}

void Broker::launch(Backlog::Taken task, Choice choice) {
  ++task.tries.dispatches;
  Member& member = roster_.members()[choice.site->index];
  const Attempt& attempt = track({.job = task.job,
                                  .member = &member,
                                  .tries = task.tries,
                                  .avoid = std::move(task.avoid),
                                  .choice = std::move(choice)},
                                 task.tasks.first);
  journal_.record(record_of(attempt));
  journal_.when_durable([this, ticket = attempt.ticket()] { announce(ticket); });
}

Attempt& Broker::track(Attempt draft, std::uint32_t task) {
  measure(*draft.job, task);
  const JobView& job = draft.job->view;
  draft.id = {id(), journal_.id(), {job.id, task}, draft.tries.dispatches};
  draft.placed = {ticket_of(draft.id),   &job,         draft.member, now(),
                  now() >= job.deadline, job.data_size};
  Attempt& attempt = attempts_.add(std::move(draft));
  roster_.count_attempt(*attempt.member, job, true, now());
  cargo_.open(attempt.ticket(), attempt.id.task);
  transfers_.open(attempt.ticket(),
                  {attempt.member->id, job.job_class, job.deadline, attempt.choice.stay});
  placement_of(job).on_placed(attempt.placed);
  return attempt;
}

void Broker::announce(Ticket ticket) {
  Attempt* const attempt = attempts_.find(ticket);
  if (attempt == nullptr) {
    return;  // It was cancelled while it was being stored.
  }
  Cargo::Packed packed = cargo_.pack(ticket);
  if (!packed.problem.empty()) {
    on_cargo_failure(ticket, std::move(packed.problem));
    return;
  }
  const JobView& job = attempt->job->view;
  attempt->sent_size = packed.input_size;
  attempt->round = leases_.round(*attempt->member);
  send(attempt->member->id, Dispatch{.attempt = attempt->id,
                                     .job_class = job.job_class,
                                     .needs = job.needs,
                                     .time_left = job.deadline - now(),
                                     .return_time = attempt->choice.return_time,
                                     .input_size = packed.input_size,
                                     .program = std::move(packed.program),
                                     .service = attempt->choice.predicted});
  transfers_.offer(ticket, packed.input_size);
  leases_.watch(*attempt->member);
}

Attempt* Broker::attempt_from(AgentId sender, Ticket ticket) {
  Attempt* const attempt = attempts_.find(ticket);
  return attempt != nullptr && attempt->member->id == sender ? attempt : nullptr;
}

void Broker::on_started(Attempt& attempt) {
  if (!std::exchange(attempt.started, true)) {
    ++attempt.tries.starts;
    journal_.record(record_of(attempt));
    placement_of(attempt.job->view).on_started(attempt.placed, now());
    if (attempt.job->view.needs.is_replica()) {
      replica_watcher_->on_started(attempt.id.task.job);
    }
    dispatch_.ring_soon();
  }
}

void Broker::on_result(Member& member, Result result) {
  Attempt* const attempt = attempt_from(member.id, result.ticket);
  if (attempt == nullptr) {
    release(member.id, result.ticket);  // An attempt that was given up on can still report.
    return;
  }
  on_started(*attempt);
  placement_->on_load(member, result.load, now());
  member.reports = result.classes;
  attempt->result = std::move(result);
  finish_if_whole(*attempt);
}

void Broker::on_chunk(AgentId sender, const Chunk& chunk, const Payload& payload) {
  if (transfers_.on_chunk(sender, chunk, payload)) {
    finish_if_whole(*attempts_.find(chunk.ticket));
  }
}

void Broker::finish_if_whole(Attempt& attempt) {
  if (!attempt.result || transfers_.received(attempt.ticket()) < attempt.result->output_size ||
      cargo_.lacks_room(attempt.ticket())) {
    return;
  }
  Ending ending = attempt.result->ending;
  pay(attempt, ending.succeeded() && now() <= attempt.job->view.deadline);
  if (settings().policy.quarantine && placement_of(attempt.job->view).quarantines()) {
    quarantine_.on_outcome(*attempt.member, attempt.placed, !ending.succeeded(), now());
  }
  if (std::optional<std::string> problem = cargo_.deliver(attempt.ticket(), ending.succeeded())) {
    ending = {Ending::Kind::files_failed, 0, std::move(*problem)};
  }
  settle(attempt, std::move(ending));
}

void Broker::on_cargo_failure(Ticket ticket, std::string problem) {
  if (Attempt* const attempt = attempts_.find(ticket)) {
    settle(*attempt, {Ending::Kind::files_failed, 0, std::move(problem)});
  }
}

void Broker::on_holdings(Member& member, const Holdings& holdings) {
  if (holdings.round <= leases_.first_round() || holdings.round > leases_.round(member)) {
    return;  // It answers a question from before this broker restarted.
  }
  placement_->on_load(member, holdings.load, now());
  const bool rerouted = leases_.on_answer(member, holdings.round);
  std::unordered_map<Ticket, Holding> held;
  for (const Holding& holding : holdings.attempts) {
    held.emplace(holding.ticket, holding);
    if (attempt_from(member.id, holding.ticket) == nullptr) {
      release(member.id, holding.ticket);
    }
  }
  for (Attempt* attempt : attempts_.at(member)) {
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
    }
    transfers_.on_renewal(attempt->ticket(), rerouted);
  }
  dispatch_.ring_soon();
}

void Broker::on_farewell(Member& member) {
  member.silent = true;
  roster_.note_change();
  for (Attempt* attempt : attempts_.at(member)) {
    attempt->started = false;  // A planned stop uses up none of a task's tries.
    lose(*attempt, "was stopped");
  }
  leases_.watch(member);
}

void Broker::evict(const std::string& resource) {
  for (Attempt* attempt : attempts_.at(roster_.named(resource))) {
    lose(*attempt, "stopped answering");
  }
}

void Broker::lose(Attempt& attempt, std::string_view what_happened) {
  settle(attempt,
         {Ending::Kind::lost, 0, fmt::format("{} {}", attempt.member->name, what_happened)});
}

/// The attempt has ended by itself. Its task gets an outcome or another try.
void Broker::settle(Attempt& attempt, Ending ending) {
  Job& job = *attempt.job;
  Tries& tries = attempt.tries;
  // A task that only waited on a lost resource has had no try.
  const bool blameless = ending.kind == Ending::Kind::lost && !attempt.started;
  bool again = blameless;
  if (!blameless && !ending.succeeded()) {
    again = is_mishap(ending) ? ++tries.mishaps <= most_mishaps : ++tries.failures <= job.retries;
    if (std::ranges::find(attempt.avoid, attempt.member->id) == attempt.avoid.end()) {
      attempt.avoid.push_back(attempt.member->id);
    }
  }
  TaskRecord record = record_of(attempt);
  record.ending = std::move(ending);
  record.usage = attempt.result ? attempt.result->usage : Usage{};
  if (again && !job.view.needs.is_replica()) {
    record.state = TaskState::waiting;
    record.under_way = false;
    journal_.record(record);
    backlog_.add({&job, TaskSet{{&record.tasks, 1}}, tries, attempt.avoid});
  } else {
    record.state = record.ending.succeeded() ? TaskState::completed : TaskState::failed;
    if (history_ != nullptr && attempt.result && !job.view.needs.is_replica()) {
      history_->add(history_of(attempt, record.state));
    }
    conclude(job, std::move(record));
  }
  retire(attempt);
}

/// Pays the attempt's one reward, unless its deadline has already settled that.
void Broker::pay(Attempt& attempt, bool met) {
  if (attempt.placed.late) {
    return;
  }
  attempt.placed.late = !met && now() >= attempt.job->view.deadline;
  placement_of(attempt.job->view).on_reward(attempt.placed, met);
  notify(attempt.member->id, {attempt.ticket(), met ? Notice::Kind::met : Notice::Kind::missed});
}

void Broker::retire(Attempt& attempt) {
  const Ticket ticket = attempt.ticket();
  const AgentId resource = attempt.member->id;
  if (!attempt.result || transfers_.received(ticket) < attempt.result->output_size) {
    notify(resource, {ticket, Notice::Kind::withdrawn});
  }
  roster_.count_attempt(*attempt.member, attempt.job->view, false, now());
  placement_of(attempt.job->view)
      .on_ended(attempt.placed, attempt.result ? &*attempt.result : nullptr, now());
  transfers_.close(ticket);
  cargo_.discard(ticket);
  attempts_.remove(attempt);
  release(resource, ticket);
  dispatch_.ring_soon();
}

/// The resource holds the only other copy of a result, so it lets go only once ours is durable.
void Broker::release(AgentId resource, Ticket ticket) {
  journal_.when_durable([this, resource, ticket] { send(resource, Release{ticket}); });
}

TaskRecord Broker::record_of(const Attempt& attempt) {
  const std::uint32_t task = attempt.id.task.task;
  return {.job = attempt.id.task.job,
          .tasks = {task, task},
          .state = attempt.started ? TaskState::running : TaskState::waiting,
          .tries = attempt.tries,
          .resource = attempt.member->name,
          .under_way = true,
          .rationale = attempt.choice.rationale};
}

}  // namespace gridq
