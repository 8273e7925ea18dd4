#include "broker/attempts.hpp"

#include "base/errors.hpp"

namespace gridq {

Attempt& Attempts::add(Attempt attempt) {
  const TaskId task = attempt.id.task;
  const auto [added, is_only] = by_task_.emplace(task, std::move(attempt));
  GRIDQ_CHECK(is_only);
  by_ticket_.emplace(added->second.ticket(), &added->second);
  by_resource_.emplace(added->second.resource->index, task);
  return added->second;
}

void Attempts::remove(const Attempt& attempt) {
  const TaskId task = attempt.id.task;
  by_resource_.erase({attempt.resource->index, task});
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

std::vector<Attempt*> Attempts::at(const ResourceState& resource) {
  std::vector<Attempt*> found;
  const auto end = by_resource_.lower_bound({resource.index + 1, {}});
  for (auto next = by_resource_.lower_bound({resource.index, {}}); next != end; ++next) {
    found.push_back(&by_task_.at(next->second));
  }
  return found;
}

}  // namespace gridq
