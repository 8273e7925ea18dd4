#include "resource/resource.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <utility>

#include "agents/told_to_end.hpp"
#include "base/handlers.hpp"

namespace gridq {
namespace {

Ending crowded_out() {
  return {Ending::Kind::launch_failed, 0, "it needs more than the resource's services leave"};
}

/// A broker of version 0.1 makes none, and expects the earliest deadline to go first.
Claim claim_in(const Dispatch& dispatch) {
  if (dispatch.claim.allowed > Duration{}) {
    return dispatch.claim;
  }
  return {.time_left = dispatch.time_left - dispatch.return_time,
          .allowed = Duration{std::abs(dispatch.time_left.value())},
          .size = forever,
          .least_run_time = dispatch.service};
}

}  // namespace

Resource::Resource(const AgentContext& context, Capacity capacity, Executor& executor)
    : LinkedAgent(context, &executor),
      executor_(executor),
      transfers_(*this, executor),
      queue_(settings(), std::move(capacity),
             make_sharing(settings().allocation, random_for("cores")), clock(), executor,
             {.on_start = [this](Ticket ticket) { on_start(ticket); },
              .on_pause =
                  [this](const Pause& pause) { send(attempts_.at(pause.ticket).broker, pause); }}),
      census_(settings(), queue_) {}

void Resource::on_neighbour(AgentId neighbour, bool up) {
  if (up) {
    advertise_to(neighbour);
  }
}

void Resource::advertise_to(AgentId neighbour) {
  if (role_of(neighbour) != Role::resource) {
    Advert advert = next_advert();
    advert.capacity = queue_.capacity();
    advert.time_left = settings().leaves - now();
    tell_neighbour(neighbour, {{std::move(advert)}});
  }
}

void Resource::advertise_again() {
  for (const AgentId neighbour : neighbours()) {
    on_neighbour(neighbour, true);
  }
}

void Resource::on_message(const Path& path, Message message) {
  const AgentId broker = path.front();
  if (path.size() == 2 && role_of(broker) != Role::broker) {
    return;
  }
  const bool is_current = comes_by_present_path(path, message);
  std::visit(Handlers{[&](const Dispatch& dispatch) {
                        if (is_current) {
                          on_dispatch(broker, dispatch);
                        }
                      },
                      [&](const Renew& renew) {
                        if (is_current) {
                          on_renew(broker, renew);
                        }
                      },
                      [&](const Release& release) { on_release(broker, release.ticket); },
                      [&](const Stop& stop) { on_stop(broker, stop.ticket); },
                      [&](const Signal& signal) { on_signal(broker, signal); },
                      [&](const Receipt& receipt) { transfers_.on_receipt(broker, receipt); },
                      [&](const PollReplicas& poll) { on_poll_replicas(broker, poll); },
                      [&](const Amend& amend) { on_amend(broker, amend); },
                      [&](const Withdraw& withdraw) { on_withdraw(broker, withdraw); },
                      Ignore<std::monostate, Advert, Started, Result, Holdings, Farewell, Readings,
                             Pause, Withdrawn, DiskTrouble, Pending, Wanted>{}},
             message);
}

/// A broker announces each new path with a Renew, and what it left on the old one can come later.
bool Resource::comes_by_present_path(const Path& path, const Message& message) {
  const AgentId broker = path.front();
  const auto* const renew = std::get_if<Renew>(&message);
  if (!std::ranges::equal(path, path_to(broker) | std::views::reverse)) {
    if (!path_to(broker).empty() && (renew == nullptr || renew->round < rounds_[broker])) {
      return false;
    }
    set_path(broker, Path{path.rbegin(), path.rend()});
  }
  return true;
}

Resource::Attempt& Resource::enter(const Dispatch& dispatch, Bytes received) {
  const Ticket ticket = ticket_of(dispatch.attempt);
  const AgentId broker = dispatch.attempt.broker;
  const ClassId job_class = settings().classes.meant_by(dispatch.class_key, dispatch.job_class,
                                                        dispatch.time_left < forever);
  const TaskTerms terms{.job = {broker, dispatch.attempt.task.job},
                        .job_class = job_class,
                        .needs = dispatch.needs,
                        .deadline = now() + dispatch.time_left,
                        .return_time = dispatch.return_time,
                        .service = dispatch.service,
                        .claim = claim_in(dispatch),
                        .claimed = now(),
                        .usual_memory = dispatch.usual_memory,
                        .no_pause = dispatch.no_pause,
                        .restartable = dispatch.restartable,
                        .bid = dispatch.bid};
  transfers_.open(ticket, {broker, dispatch.job_class, terms.deadline, dispatch.class_key},
                  received);
  return attempts_[ticket] = {.broker = broker,
                              .terms = terms,
                              .input_size = dispatch.input_size,
                              .complete = now(),
                              .paid_time = dispatch.paid_time};
}

Resource::Attempt* Resource::attempt_of(AgentId broker, Ticket ticket) {
  const auto found = attempts_.find(ticket);
  return found != attempts_.end() && found->second.broker == broker ? &found->second : nullptr;
}

void Resource::adopt(const Dispatch& dispatch, const TaskProgress& progress) {
  Attempt& attempt = enter(dispatch, dispatch.input_size);
  attempt.stage = Stage::running;
  // The resource may have had more, and a task that is wider would stay paused for ever.
  attempt.terms.needs.cpus = std::min(attempt.terms.needs.cpus, queue_.capacity().cores);
  census_.add(attempt.terms);
  transfers_.skip(ticket_of(dispatch.attempt), progress.delivered);
  queue_.add_running(ticket_of(dispatch.attempt), attempt.terms, progress);
}

void Resource::on_dispatch(AgentId broker, const Dispatch& dispatch) {
  const Ticket ticket = ticket_of(dispatch.attempt);
  if (dispatch.attempt.broker != broker || attempts_.contains(ticket)) {
    return;
  }
  Attempt& attempt = enter(dispatch, {});
  for (const CacheableFile& file : dispatch.cacheable) {
    attempt.cacheable.push_back(file.stream_size);
  }
  executor_.prepare(ticket, dispatch);
  if (dispatch.needs.cpus == 0 || !dispatch.needs.fit(queue_.capacity())) {
    // The broker may not have heard yet that this agent restarted with less.
    finish(attempt,
           {ticket, {Ending::Kind::launch_failed, 0, "it needs more than the resource has"}});
    return;
  }
  queue_if_complete(ticket, attempt);
}

void Resource::on_chunk(AgentId broker, const Chunk& chunk, const Payload& payload) {
  const auto found = attempts_.find(chunk.ticket);
  if (found != attempts_.end() && found->second.stage == Stage::receiving &&
      transfers_.on_chunk(broker, chunk, payload)) {
    queue_if_complete(chunk.ticket, found->second);
  }
}

/// Tells the broker which files to send, once the executor knows what its cache lacks.
bool Resource::knows_its_input(Ticket ticket, Attempt& attempt) {
  if (attempt.cacheable.empty()) {
    return true;
  }
  std::optional<std::vector<std::uint32_t>> files = executor_.wanted_files(ticket);
  if (!files) {
    return false;
  }
  for (const std::uint32_t file : *files) {
    attempt.cacheable.at(file) = {};
  }
  for (const Bytes left_out : std::exchange(attempt.cacheable, {})) {
    attempt.input_size -= std::min(left_out, attempt.input_size);
  }
  send(attempt.broker, attempt.wanted.emplace(Wanted{ticket, std::move(*files)}));
  return true;
}

void Resource::queue_if_complete(Ticket ticket, Attempt& attempt) {
  if (!knows_its_input(ticket, attempt) || transfers_.received(ticket) < attempt.input_size ||
      !executor_.store_input(ticket)) {
    return;
  }
  if (!queue_.fits_beside_replicas(attempt.terms.needs)) {
    finish(attempt, {ticket, crowded_out()});
    return;
  }
  attempt.stage = Stage::queued;
  attempt.complete = now();
  census_.add(attempt.terms);
  queue_.add(ticket, attempt.terms);
  if (attempt.terms.needs.is_replica()) {
    turn_away_crowded_out();
  }
}

void Resource::on_spool_change(Ticket ticket) {
  const auto found = attempts_.find(ticket);
  if (found == attempts_.end() || found->second.stage == Stage::stopping) {
    return;
  }
  note_disk_trouble(ticket, executor_.disk_trouble(ticket));
  transfers_.on_spool_change(ticket);
  if (found->second.stage == Stage::receiving) {
    queue_if_complete(ticket, found->second);
  }
}

void Resource::note_disk_trouble(Ticket ticket, std::string reason) {
  const bool changed = reason.empty() ? disk_troubles_.erase(ticket) > 0
                                      : disk_troubles_.emplace(ticket, std::move(reason)).second;
  if (changed) {
    for (const auto& [broker, round] : rounds_) {
      send(broker, disk_trouble());
    }
  }
}

DiskTrouble Resource::disk_trouble() const {
  DiskTrouble trouble;
  for (const auto& [ticket, reason] : disk_troubles_) {
    trouble.reason = reason;
    if (attempts_.at(ticket).stage == Stage::receiving) {
      trouble.unstarted.push_back(ticket);
    }
  }
  return trouble;
}

/// Replicas do not end, so a job that waits for what they hold must try elsewhere.
void Resource::turn_away_crowded_out() {
  for (auto& [ticket, attempt] : attempts_) {
    const Needs& needs = attempt.terms.needs;
    if (attempt.stage == Stage::queued && !needs.is_replica() &&
        !queue_.fits_beside_replicas(needs)) {
      queue_.remove_waiting(ticket);
      census_.remove(attempt.terms);
      finish(attempt, {ticket, crowded_out()});
    }
  }
}

void Resource::on_start(Ticket ticket) {
  attempts_.at(ticket).stage = Stage::running;
  if (!executor_.has_own_queue()) {
    on_launch(ticket);
  }
}

void Resource::on_pending(Ticket ticket, const std::string& reason) {
  Attempt& attempt = attempts_.at(ticket);
  if (!attempt.launched && std::exchange(attempt.pending_for, reason) != reason) {
    send(attempt.broker, Pending{ticket, reason});
  }
}

void Resource::on_launch(Ticket ticket) {
  Attempt& attempt = attempts_.at(ticket);
  attempt.launched = true;
  attempt.pending_time = executor_.has_own_queue() ? queue_.ran(ticket) : Duration{};
  report(attempt.broker, Started{ticket});
  watch_paid_time(ticket);
}

/// A budget must hold while the broker is away too.
void Resource::watch_paid_time(Ticket ticket) {
  const auto found = attempts_.find(ticket);
  if (found == attempts_.end() || found->second.stage != Stage::running ||
      found->second.paid_time == forever) {
    return;
  }
  const Attempt& attempt = found->second;
  const Duration left = attempt.paid_time + attempt.pending_time - queue_.ran(ticket);
  // One that is paused would else be looked at without end, for the next to nothing that it has
  // left.
  if (left < Duration{queue_.is_paused(ticket) ? 0.02 : 1e-6}) {
    on_stop(attempt.broker, ticket);
    return;
  }
  clock().at(strictly_after(now(), left), [this, ticket] { watch_paid_time(ticket); });
}

/// While short tasks wait here, the news of many shares a packet, and so one turn of the broker.
void Resource::report(AgentId broker, Message message) {
  constexpr Duration gathering{0.005};
  send(broker, std::move(message), queue_.is_stocked() ? gathering : Duration{});
}

void Resource::on_output(Ticket ticket, Bytes size) {
  if (attempts_.at(ticket).stage == Stage::running) {
    transfers_.offer(ticket, size);
  }
}

void Resource::on_exit(Ticket ticket, Ending ending, Usage usage, Bytes output_size) {
  Attempt& attempt = attempts_.at(ticket);
  queue_.on_exit(ticket, ending.succeeded(), usage);
  census_.remove(attempt.terms);
  if (attempt.stage == Stage::stopping) {
    executor_.discard(ticket);
    attempts_.erase(ticket);
    return;
  }
  if (attempt.is_stopped && !ending.succeeded()) {
    ending = told_to_end();
  }
  finish(attempt, {ticket, std::move(ending), usage, output_size});
}

void Resource::finish(Attempt& attempt, Result result) {
  attempt.stage = Stage::finished;
  attempt.result = std::move(result);
  attempt.result.load = executor_.machine_load();
  attempt.result.price = queue_.price();
  attempt.result.classes = census_.report_for(attempt.broker);
  report(attempt.broker, attempt.result);
  transfers_.offer(attempt.result.ticket, attempt.result.output_size);
}

void Resource::on_output_lost(Ticket ticket, const std::string& problem) {
  if (const auto attempt = attempts_.find(ticket); attempt != attempts_.end()) {
    // The broker runs it again, and its Release stops what still runs here.
    attempt->second.result = {ticket, {Ending::Kind::lost, 0, problem}};
    send(attempt->second.broker, attempt->second.result);
  }
}

void Resource::bid_farewell() {
  std::set<AgentId> brokers;
  for (const auto& [ticket, attempt] : attempts_) {
    if (brokers.insert(attempt.broker).second) {
      send(attempt.broker, Farewell{});
    }
  }
}

void Resource::on_notice(const Notice& notice) { queue_.on_notice(notice); }

void Resource::save_tables(Learned& learned) const { queue_.save(learned); }

void Resource::load_tables(Learned& learned) { queue_.load(learned); }

}  // namespace gridq
