#include "broker/task_set.hpp"

#include <algorithm>

namespace gridq {

TaskSet::TaskSet(std::span<const TaskRange> ranges) {
  for (const TaskRange range : ranges) {
    first_by_last_.emplace(range.last, range.first);
    size_ += range.size();
  }
}

bool TaskSet::contains(std::uint32_t task) const {
  const auto range = first_by_last_.lower_bound(task);
  return range != first_by_last_.end() && range->second <= task;
}

std::vector<TaskRange> TaskSet::ranges() const {
  std::vector<TaskRange> ranges;
  ranges.reserve(first_by_last_.size());
  for (const auto& [last, first] : first_by_last_) {
    ranges.push_back({first, last});
  }
  return ranges;
}

std::vector<TaskRange> TaskSet::within(TaskRange range) const {
  std::vector<TaskRange> parts;
  for (auto next = first_by_last_.lower_bound(range.first);
       next != first_by_last_.end() && next->second <= range.last; ++next) {
    parts.push_back({std::max(next->second, range.first), std::min(next->first, range.last)});
  }
  return parts;
}

void TaskSet::add(TaskRange range) {
  size_ += range.size();
  if (const auto before =
          range.first > 0 ? first_by_last_.find(range.first - 1) : first_by_last_.end();
      before != first_by_last_.end()) {
    range.first = before->second;
    first_by_last_.erase(before);
  }
  if (const auto after = first_by_last_.upper_bound(range.last);
      after != first_by_last_.end() && after->second == range.last + 1) {
    after->second = range.first;
  } else {
    first_by_last_.emplace(range.last, range.first);
  }
}

std::uint32_t TaskSet::take_first() {
  const auto range = first_by_last_.begin();
  const std::uint32_t task = range->second++;
  if (task == range->first) {
    first_by_last_.erase(range);
  }
  --size_;
  return task;
}

std::vector<TaskRange> TaskSet::take(TaskRange range) {
  std::vector<TaskRange> taken;
  auto next = first_by_last_.lower_bound(range.first);
  while (next != first_by_last_.end() && next->second <= range.last) {
    const TaskRange whole{next->second, next->first};
    const TaskRange part{std::max(whole.first, range.first), std::min(whole.last, range.last)};
    if (whole.last > part.last) {
      (next++)->second = part.last + 1;
    } else {
      next = first_by_last_.erase(next);
    }
    if (whole.first < part.first) {
      first_by_last_.emplace(part.first - 1, whole.first);
    }
    size_ -= part.size();
    taken.push_back(part);
  }
  return taken;
}

}  // namespace gridq
