#include "broker/dispatch/turns.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gridq {
namespace {

// In sizes of the task: the wait for a turn, then until it passes deadlines, and for how long.
constexpr double wait_for_turn = 10;
constexpr double wait_behind_deadlines = 50;
constexpr double time_to_start = 10;
/// A shorter wait is no hardship, however short the task.
constexpr Duration least_size{1};

Time overdue_from(const Job& job, Duration size) {
  const JobView& view = job.view;
  if (view.deadline == never) {
    return job.served + size * wait_for_turn;
  }
  // Its deadline looks after it, until that is long past.
  return std::max(job.served, view.deadline) +
         std::max(size, view.deadline - view.submitted) * wait_for_turn;
}

}  // namespace

Time Turns::Line::next_time() const {
  return overdue.empty() ? never : std::max(free_from, overdue.begin()->first);
}

void Turns::watch(Job& job, Duration size, Time now) {
  if (job.turn && now <= job.turn->lapses) {
    return;
  }
  if (std::exchange(job.turn, std::nullopt)) {
    // What keeps it out lasts longer than a turn did, so the next are longer and further apart.
    ++job.lapsed_turns;
    job.served = now;
  }
  size = std::max(size, least_size) * std::exp2(std::min(job.lapsed_turns, 200U));
  const Time overdue = overdue_from(job, size);
  const auto known = watched_.find(job.view.id);
  if (known != watched_.end() && known->second.overdue == overdue) {
    return;
  }
  forget(job.view.id);
  Line& line = lines_[static_cast<int>(std::log10(size.value() * job.view.needs().cpus))];
  line.overdue.emplace(overdue, job.view.id);
  watched_[job.view.id] = {&job, &line, overdue, size};
}

void Turns::forget(JobId job) {
  if (const auto known = watched_.extract(job)) {
    known.mapped().line->overdue.erase({known.mapped().overdue, job});
  }
}

void Turns::offer(Time now, const std::function<bool(Job&, const JobTurn&)>& takes) {
  for (auto& [magnitude, line] : lines_) {
    while (line.next_time() <= now) {
      Watched& watched = watched_.at(line.overdue.begin()->second);
      Job& job = *watched.job;
      const Duration size = watched.size;
      if (const Time overdue = overdue_from(job, size); overdue > now) {
        line.overdue.erase(line.overdue.begin());  // It has been served since.
        line.overdue.emplace(watched.overdue = overdue, job.view.id);
        continue;
      }
      forget(job.view.id);
      const Time due = now + size * wait_behind_deadlines;
      if (const JobTurn turn{due, due + size * time_to_start, size * 2}; takes(job, turn)) {
        line.holder = job.view.id;
        line.free_from = turn.lapses;
      }
    }
  }
}

void Turns::end(JobId job, Duration rest, Time now) {
  for (auto& [magnitude, line] : lines_) {
    if (line.holder == job) {
      line.holder = {};
      line.free_from = now + rest;
    }
  }
}

Time Turns::next_time() const {
  Time next = never;
  for (const auto& [magnitude, line] : lines_) {
    next = std::min(next, line.next_time());
  }
  return next;
}

}  // namespace gridq
