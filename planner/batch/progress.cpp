#include "planner/batch/progress.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace gridq::batch {
namespace {

/// A task that has overrun is taken to need as long again, so that the longer it hangs, the less is
/// planned behind it.
Duration expected_end(const Booking& booking, Duration now) {
  return booking.end >= now ? booking.end : now + (now - booking.end);
}

}  // namespace

Progress::Progress(const Batch& batch)
    : batch_(batch),
      states_(batch.tasks.size()),
      running_(batch.slots),
      usable_(batch.slots, true),
      open_(batch.tasks.size()) {}

Booking Progress::start(TaskIndex task, SlotIndex slot, Duration now) {
  GRIDQ_CHECK(is_ready(task) && is_free(slot) && batch_.tasks[task].fits(slot));
  states_[task] = State::running;
  return running_[slot].emplace(Booking{task, slot, now, now + batch_.tasks[task].times[slot]});
}

TaskIndex Progress::vacate(SlotIndex slot, State next) {
  GRIDQ_CHECK(running_[slot].has_value());
  const TaskIndex task = running_[slot]->task;
  running_[slot].reset();
  states_[task] = next;
  return task;
}

void Progress::finish(SlotIndex slot) {
  vacate(slot, State::done);
  --open_;
}

void Progress::fail(SlotIndex slot) {
  TaskIndex last = vacate(slot, State::dropped);
  --open_;
  for (TaskIndex task = last + 1; task < states_.size(); ++task) {
    if (batch_.tasks[task].after == last) {
      states_[task] = State::dropped;
      --open_;
      last = task;
    }
  }
}

void Progress::take_back(SlotIndex slot) {
  vacate(slot, State::waiting);
  ++upsets_;
}

void Progress::set_usable(SlotIndex slot, bool usable) {
  if (usable_[slot] != usable) {
    usable_[slot] = usable;
    ++upsets_;
  }
}

bool Progress::is_ready(TaskIndex task) const {
  const std::optional<TaskIndex>& before = batch_.tasks[task].after;
  return is_waiting(task) && (!before || states_[*before] == State::done);
}

Outlook Progress::outlook(Duration now) const {
  Outlook outlook{.task_end = std::vector<Duration>(states_.size())};
  std::vector<SlotIndex> usable;
  for (SlotIndex slot = 0; slot < batch_.slots; ++slot) {
    Duration free = now;
    if (const std::optional<Booking>& booking = running_[slot]) {
      free = outlook.task_end[booking->task] = expected_end(*booking, now);
    }
    outlook.slot_free.push_back(usable_[slot] ? free : forever);
    if (usable_[slot]) {
      usable.push_back(slot);
    }
  }
  for (TaskIndex index = 0; index < states_.size(); ++index) {
    if (!is_waiting(index)) {
      continue;
    }
    const Task& task = batch_.tasks[index];
    const bool stranded =
        (task.after && outlook.task_end[*task.after] == forever) ||
        std::ranges::none_of(usable, [&](SlotIndex slot) { return task.fits(slot); });
    if (stranded) {
      outlook.task_end[index] = forever;
    } else {
      outlook.tasks.push_back(index);
    }
  }
  return outlook;
}

}  // namespace gridq::batch
