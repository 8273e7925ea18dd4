// Short schedules by local search. It gives the solver its start, and is quick enough to plan again
// each time a task ends.
#pragma once

#include <functional>

#include "base/random.hpp"
#include "planner/batch/batch.hpp"

namespace gridq::batch {

/// Counted in steps and not in time, so that a search can be repeated.
struct Effort {
  /// How often it shakes a schedule that it cannot shorten.
  std::size_t rounds = 0;
  /// How many bookings it looks at, in all.
  std::size_t steps = 0;
  /// A makespan at which it stops.
  Duration good_enough;
  /// If there is one, it also stops when this says so.
  std::function<bool()> time_is_up;

  bool has_time() const { return !time_is_up || !time_is_up(); }
};

/// Books the outlook's tasks in the given order, each on the slot where it ends soonest.
Schedule book_soonest(const Batch& batch, Outlook outlook, const std::vector<TaskIndex>& order);

/// For tasks without chains: moves and swaps them between slots. Each slot's longest comes first,
/// which leaves the short ones to even out errors at the end.
Schedule balance(const Batch& batch, const Outlook& outlook, const Schedule& start,
                 const Effort& effort, Random& random);

/// For chains: changes the order of the tasks as well as their slots.
Schedule reorder(const Batch& batch, const Outlook& outlook, Schedule start, const Effort& effort,
                 Random& random);

/// A schedule of the whole batch that is no longer than `greedy`'s. It stops early within `gap`, a
/// share, of the lower bound.
Schedule search(const Batch& batch, double gap, std::function<bool()> time_is_up = {});

}  // namespace gridq::batch
