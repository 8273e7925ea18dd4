// Tasks that are known in advance, alone or in chains, and schedules of them.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "messages/quantity.hpp"

namespace gridq::batch {

using TaskIndex = std::size_t;
/// A slot runs one task at a time. A node with several cores has several.
using SlotIndex = std::size_t;

struct Task {
  /// On each slot; `forever` where it may not run. At least one is finite, and none is zero.
  std::vector<Duration> times;
  /// The task before it in its chain, which has a lower index and no other follower.
  std::optional<TaskIndex> after;

  bool fits(SlotIndex slot) const { return times[slot] < forever; }
  Duration fastest() const;
};

struct Batch {
  std::size_t slots = 0;
  std::vector<Task> tasks;

  bool has_chains() const;
};

/// Times count from the start of the batch.
struct Booking {
  TaskIndex task = 0;
  SlotIndex slot = 0;
  Duration start;
  Duration end;
};

/// Each booking comes after those that it waits for, in its chain and on its slot.
using Schedule = std::vector<Booking>;

/// What is left to plan at some moment.
struct Outlook {
  /// Ascending.
  std::vector<TaskIndex> tasks;
  /// `forever` for a slot that is lost.
  std::vector<Duration> slot_free;
  /// By task: when those that have begun are expected to end.
  std::vector<Duration> task_end;

  static Outlook at_start(const Batch& batch);
};

Duration makespan(const Schedule& schedule);
/// No schedule is shorter than this.
Duration lower_bound(const Batch& batch);

/// Starts each booking as early as its slot and the schedule's order allow.
void retime(const Batch& batch, Outlook outlook, Schedule& schedule);
void sort_by_start(Schedule& schedule);

/// By task: its fastest time, and that of all its followers.
std::vector<Duration> chain_tails(const Batch& batch);
/// All tasks, by their tails.
std::vector<TaskIndex> longest_first(const Batch& batch);

}  // namespace gridq::batch
