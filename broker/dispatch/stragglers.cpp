#include "broker/dispatch/stragglers.hpp"

#include <algorithm>
#include <utility>

#include "broker/dispatch/means.hpp"

namespace gridq {
namespace {

/// When room is made, so many tasks are offered it in vain before their next look is due.
constexpr std::size_t most_vain_looks = 2;
/// On a busy link, few inputs are delayed by more than this many times the mean.
constexpr double unevenness = 4;

}  // namespace

/// Asking while the input travels would only add to the load of a busy link.
Duration Stragglers::on_the_way(const Assignment& task) const {
  return task.estimate.input * std::max(unevenness * (congestion_.mean() - 1) + 1, 1.0);
}

void Stragglers::watch(const Assignment& task, Time now) {
  look_at({&task}, now + on_the_way(task) + task.estimate.input + turnaround * 4);
}

void Stragglers::on_started(const Assignment& task, Time now) {
  if (task.state == Assignment::State::starting && task.estimate.input > turnaround) {
    constexpr double most_believed = 10;
    congestion_.add(std::min((now - task.sent) / task.estimate.input, most_believed));
  }
  forget(task.ticket);
}

void Stragglers::look_at(const Look& look, Time when) {
  forget(look.task->ticket);
  next_look_.emplace(look.task->ticket, when);
  looks_.emplace(std::pair{when, look.task->ticket}, look);
}

void Stragglers::forget(Ticket ticket) {
  if (const auto known = next_look_.extract(ticket)) {
    looks_.erase({known.mapped(), ticket});
  }
}

Time Stragglers::review(Time now) {
  Promises promises;
  std::size_t early_looks = std::exchange(room_was_made_, false) ? most_vain_looks : 0;
  for (std::size_t left = looks_.size(); left > 0; --left) {
    const Time due = looks_.begin()->first.first;
    const auto [task, is_first] = looks_.begin()->second;
    if (due > now && (early_looks == 0 || is_first)) {
      break;
    }
    if (!ask_back(*task, promises, now) && due > now) {
      --early_looks;
    }
    const Duration pause = std::max((now - task->sent) / 2, turnaround * 2);
    const Duration postponed = std::clamp(due - now, Duration{}, pause);
    look_at({task, false}, strictly_after(now, postponed + pause));
  }
  return looks_.empty() ? never : looks_.begin()->first.first;
}

bool Stragglers::ask_back(const Assignment& task, Promises& promises, Time now) {
  if (task.known && task.estimate.service() < turnaround && backlog_.has_tasks_of(task.job->id)) {
    return false;  // Any room goes to those that have not left yet.
  }
  const Backlog::Queue& queue = backlog_.queue_for(*task.owner, {});
  const Outlook outlook{grid_, *task.owner, {queue.slots}, now};
  const WithinMeans within =
      grid_.has_market ? within_means(*task.owner, outlook, queue.candidates, now) : WithinMeans{};
  const Candidates candidates = grid_.has_market ? within.candidates : queue.candidates;
  if (candidates.empty()) {
    return false;
  }
  const auto move = placement_.better_place(outlook, *task.resource, candidates, now);
  if (!move || now - task.sent < on_the_way(task) + move->after) {
    return false;
  }
  std::uint32_t& threads = promises[move->resource->index];
  const std::uint32_t cpus = task.job->needs().cpus;
  if (threads > 0 && threads + cpus > grid_.at(*move->resource).idle_cores(*move->resource)) {
    return false;
  }
  threads += cpus;
  ask_(*task.resource, {task.ticket, move->after});
  return true;
}

}  // namespace gridq
