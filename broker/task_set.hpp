// A set of task numbers, kept as ranges so that a million waiting tasks cost next to nothing.
#pragma once

#include <map>
#include <span>

#include "messages/job.hpp"

namespace gridq {

class TaskSet {
 public:
  TaskSet() = default;
  /// The ranges must not overlap.
  explicit TaskSet(std::span<const TaskRange> ranges);

  bool empty() const { return size_ == 0; }
  std::uint64_t size() const { return size_; }
  bool contains(std::uint32_t task) const;
  std::vector<TaskRange> ranges() const;

  /// What it has of `range`.
  std::vector<TaskRange> within(TaskRange range) const;

  /// It must have none of them.
  void add(TaskRange range);
  std::uint32_t first() const { return first_by_last_.begin()->second; }
  std::uint32_t take_first();
  /// Removes and returns what it has of `range`.
  std::vector<TaskRange> take(TaskRange range);

 private:
  /// From the last of each range to its first.
  std::map<std::uint32_t, std::uint32_t> first_by_last_;
  std::uint64_t size_ = 0;
};

}  // namespace gridq
