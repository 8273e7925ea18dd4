#include "broker/attempts.hpp"

#include "agents/errors.hpp"

namespace gridq {

Attempt& Attempts::add(Attempt attempt) {
  const TaskId task = attempt.id.task;
  const auto [added, is_only] = by_task_.emplace(task, std::move(attempt));
  GRIDQ_CHECK(is_only);
  by_ticket_.emplace(added->second.ticket(), &added->second);
  by_member_.emplace(added->second.member->index, task);
  return added->second;
}

void Attempts::remove(const Attempt& attempt) {
  const TaskId task = attempt.id.task;
  by_member_.erase({attempt.member->index, task});
  by_ticket_.erase(attempt.ticket());
  by_task_.erase(task);
}

Attempt* Attempts::find(Ticket ticket) {
  const auto found = by_ticket_.find(ticket);
  return found == by_ticket_.end() ? nullptr : found->second;
}

std::vector<Attempt*> Attempts::of(JobId job, TaskRange tasks) {
  std::vector<Attempt*> found;
  const auto end = by_task_.upper_bound({job, tasks.last});
  for (auto next = by_task_.lower_bound({job, tasks.first}); next != end; ++next) {
    found.push_back(&next->second);
  }
  return found;
}

std::vector<Attempt*> Attempts::at(const Member& member) {
  std::vector<Attempt*> found;
  const auto end = by_member_.lower_bound({member.index + 1, {}});
  for (auto next = by_member_.lower_bound({member.index, {}}); next != end; ++next) {
    found.push_back(&by_task_.at(next->second));
  }
  return found;
}

}  // namespace gridq
