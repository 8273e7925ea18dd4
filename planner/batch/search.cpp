#include "planner/batch/search.hpp"

#include <algorithm>

#include "planner/batch/methods.hpp"

namespace gridq::batch {

Schedule book_soonest(const Batch& batch, Outlook outlook, const std::vector<TaskIndex>& order) {
  Schedule schedule;
  for (const TaskIndex index : order) {
    if (!std::ranges::binary_search(outlook.tasks, index)) {
      continue;
    }
    const Task& task = batch.tasks[index];
    const Duration ready = task.after ? outlook.task_end[*task.after] : Duration{};
    Booking best{.task = index, .end = forever};
    for (SlotIndex slot = 0; slot < batch.slots; ++slot) {
      const Duration start = std::max(ready, outlook.slot_free[slot]);
      if (const Duration end = start + task.times[slot]; end < best.end) {
        best = {index, slot, start, end};
      }
    }
    outlook.slot_free[best.slot] = outlook.task_end[index] = best.end;
    schedule.push_back(best);
  }
  return schedule;
}

Schedule search(const Batch& batch, double gap, std::function<bool()> time_is_up) {
  const Outlook outlook = Outlook::at_start(batch);
  const Schedule start = std::ranges::min(
      {book_soonest(batch, outlook, longest_first(batch)), rehearse(batch, *greedy(batch), batch)},
      {}, makespan);
  const Effort effort{.rounds = 1000,
                      .steps = 30'000'000,
                      .good_enough = lower_bound(batch) * (1 + gap),
                      .time_is_up = std::move(time_is_up)};
  Random random{1, "search"};
  return batch.has_chains() ? reorder(batch, outlook, start, effort, random)
                            : balance(batch, outlook, start, effort, random);
}

}  // namespace gridq::batch
