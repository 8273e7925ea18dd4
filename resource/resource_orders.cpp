// What a broker tells a resource after a dispatch: to end, change or give back an attempt, and to
// say what it holds.
#include <algorithm>
#include <utility>

#include "resource/resource.hpp"
#include "router/rounds.hpp"

namespace gridq {

void Resource::on_poll_replicas(AgentId broker, const PollReplicas& poll) {
  Readings readings;
  for (const auto& [ticket, attempt] : attempts_) {
    if (attempt.broker != broker || attempt.stage != Stage::running ||
        !attempt.terms.needs.is_replica()) {
      continue;
    }
    if (std::optional<Reading> reading = executor_.measure(ticket)) {
      reading->job = attempt.terms.job.second;
      readings.replicas.push_back(*reading);
    }
    executor_.set_suspended(ticket, std::ranges::count(poll.suspended, ticket) > 0);
  }
  send(broker, std::move(readings));
}

void Resource::on_release(AgentId broker, Ticket ticket) {
  const auto found = attempts_.find(ticket);
  if (found == attempts_.end() || found->second.broker != broker ||
      found->second.stage == Stage::stopping) {
    return;
  }
  Attempt& attempt = found->second;
  transfers_.close(ticket);
  note_disk_trouble(ticket, {});
  if (attempt.stage == Stage::running) {
    attempt.stage = Stage::stopping;
    queue_.on_stopping(ticket);
    executor_.stop(ticket);
    return;
  }
  if (attempt.stage == Stage::queued) {
    queue_.remove_waiting(ticket);
    census_.remove(attempt.terms);
  }
  executor_.discard(ticket);
  attempts_.erase(found);
}

void Resource::on_stop(AgentId broker, Ticket ticket) {
  Attempt* const attempt = attempt_of(broker, ticket);
  if (attempt != nullptr && attempt->stage == Stage::running &&
      !std::exchange(attempt->is_stopped, true)) {
    queue_.on_stopping(ticket);
    executor_.stop(ticket);
  }
}

void Resource::on_signal(AgentId broker, const Signal& signal) {
  const Attempt* const attempt = attempt_of(broker, signal.ticket);
  if (attempt != nullptr && attempt->stage == Stage::running) {
    executor_.signal(signal.ticket, signal.name);
  }
}

void Resource::on_amend(AgentId broker, const Amend& amend) {
  Attempt* const attempt = attempt_of(broker, amend.ticket);
  if (attempt == nullptr) {
    return;
  }
  attempt->terms.claim = amend.claim;
  attempt->terms.claimed = now();
  if (amend.time_limit > Duration{}) {
    executor_.set_time_limit(amend.ticket, amend.time_limit);
  }
  if (attempt->stage == Stage::queued || attempt->stage == Stage::running) {
    queue_.amend(amend);
  }
}

void Resource::on_withdraw(AgentId broker, const Withdraw& withdraw) {
  Attempt* const attempt = attempt_of(broker, withdraw.ticket);
  if (attempt == nullptr || attempt->launched || now() - attempt->complete < withdraw.waited) {
    return;
  }
  const bool is_wanted_at_once =
      attempt->stage == Stage::receiving && withdraw.waited == Duration{};
  if (attempt->stage == Stage::queued || is_wanted_at_once ||
      (attempt->stage == Stage::running && executor_.withdraw(withdraw.ticket))) {
    on_release(broker, withdraw.ticket);
    send(broker, Withdrawn{withdraw.ticket});
  }
}

void Resource::on_classes(AgentId broker, const std::vector<JobClass>& classes) {
  census_.note_classes_of(broker, classes);
  if (!settings().follows_classes || classes == settings().classes.all() ||
      !Classes::could_be(classes)) {
    return;
  }
  const Classes before = settings().classes;
  set_classes(Classes{{classes.begin(), classes.end() - 2}});
  std::vector<ClassId> new_ids;
  for (const JobClass& old : before) {
    new_ids.push_back(settings()
                          .classes.find(class_key(old.name))
                          .value_or(settings().classes.for_unnamed(old.deadline < forever)));
  }
  census_.clear();
  for (auto& [ticket, attempt] : attempts_) {
    attempt.terms.job_class = new_ids[index_of(attempt.terms.job_class)];
    if (attempt.stage != Stage::receiving && attempt.stage != Stage::finished) {
      census_.add(attempt.terms);
    }
  }
  queue_.reclassify(new_ids, make_sharing(settings().allocation, random_for("cores")));
}

/// A broker that has restarted sends such a task anew, so the rest of its input must not start it.
void Resource::drop_half_received(AgentId broker) {
  for (auto next = attempts_.begin(); next != attempts_.end();) {
    if (const auto& [ticket, attempt] = *next++; attempt.stage == Stage::receiving) {
      on_release(broker, ticket);
    }
  }
}

void Resource::on_renew(AgentId broker, const Renew& renew) {
  if (!of_one_life(std::exchange(rounds_[broker], renew.round), renew.round)) {
    drop_half_received(broker);
  }
  if (!renew.classes.empty()) {
    on_classes(broker, renew.classes);
  }
  Holdings holdings{.round = renew.round, .load = executor_.machine_load()};
  for (const auto& [ticket, attempt] : attempts_) {
    if (attempt.broker != broker || attempt.stage == Stage::stopping) {
      continue;
    }
    holdings.attempts.push_back({.ticket = ticket,
                                 .has_input = attempt.stage > Stage::receiving,
                                 .started = attempt.launched || attempt.stage == Stage::finished,
                                 .paused = queue_.is_paused(ticket)});
    if (attempt.stage == Stage::finished) {
      send(broker, attempt.result);
    } else if (attempt.stage == Stage::receiving && attempt.wanted) {
      send(broker, *attempt.wanted);
    } else if (!attempt.launched && !attempt.pending_for.empty()) {
      send(broker, Pending{ticket, attempt.pending_for});
    }
    transfers_.on_renewal(ticket, renew.rerouted);
  }
  send(broker, std::move(holdings));
  if (!disk_troubles_.empty()) {
    send(broker, disk_trouble());
  }
}

}  // namespace gridq
