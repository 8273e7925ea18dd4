#include "planner/batch/batch.hpp"

#include <algorithm>
#include <numeric>

namespace gridq::batch {
namespace {

/// A weighted mean of the slots' loads is at most the makespan, whatever the weights. With the
/// slots' speeds as weights it is the total work over the total speed.
Duration shared_evenly(const Batch& batch) {
  std::vector<Duration> best(batch.slots);
  std::vector<Duration> own(batch.slots);
  for (const Task& task : batch.tasks) {
    const Duration fastest = task.fastest();
    for (SlotIndex slot = 0; slot < batch.slots; ++slot) {
      if (task.fits(slot)) {
        best[slot] += fastest;
        own[slot] += task.times[slot];
      }
    }
  }
  std::vector<double> speeds(batch.slots);
  for (SlotIndex slot = 0; slot < batch.slots; ++slot) {
    speeds[slot] = own[slot] > Duration{} ? best[slot] / own[slot] : 0;
  }
  Duration work;
  for (const Task& task : batch.tasks) {
    Duration least = forever;
    for (SlotIndex slot = 0; slot < batch.slots; ++slot) {
      least = task.fits(slot) ? std::min(least, task.times[slot] * speeds[slot]) : least;
    }
    work += least;
  }
  return work / std::reduce(speeds.begin(), speeds.end());
}

}  // namespace

Duration Task::fastest() const { return std::ranges::min(times); }

bool Batch::has_chains() const {
  return std::ranges::any_of(tasks, [](const Task& task) { return task.after.has_value(); });
}

Outlook Outlook::at_start(const Batch& batch) {
  Outlook outlook{std::vector<TaskIndex>(batch.tasks.size()), std::vector<Duration>(batch.slots),
                  std::vector<Duration>(batch.tasks.size())};
  std::iota(outlook.tasks.begin(), outlook.tasks.end(), TaskIndex{0});
  return outlook;
}

Duration makespan(const Schedule& schedule) {
  return schedule.empty() ? Duration{} : std::ranges::max(schedule, {}, &Booking::end).end;
}

Duration lower_bound(const Batch& batch) {
  return std::max(std::ranges::max(chain_tails(batch)), shared_evenly(batch));
}

void retime(const Batch& batch, Outlook outlook, Schedule& schedule) {
  for (Booking& booking : schedule) {
    const Task& task = batch.tasks[booking.task];
    booking.start = std::max(outlook.slot_free[booking.slot],
                             task.after ? outlook.task_end[*task.after] : Duration{});
    booking.end = booking.start + task.times[booking.slot];
    outlook.slot_free[booking.slot] = outlook.task_end[booking.task] = booking.end;
  }
}

void sort_by_start(Schedule& schedule) { std::ranges::stable_sort(schedule, {}, &Booking::start); }

std::vector<Duration> chain_tails(const Batch& batch) {
  std::vector<Duration> tails(batch.tasks.size());
  for (TaskIndex task = tails.size(); task-- > 0;) {
    tails[task] += batch.tasks[task].fastest();
    if (const std::optional<TaskIndex> before = batch.tasks[task].after) {
      tails[*before] = tails[task];
    }
  }
  return tails;
}

std::vector<TaskIndex> longest_first(const Batch& batch) {
  const std::vector<Duration> tails = chain_tails(batch);
  std::vector<TaskIndex> order = Outlook::at_start(batch).tasks;
  std::ranges::stable_sort(order, std::greater{}, [&](TaskIndex task) { return tails[task]; });
  return order;
}

}  // namespace gridq::batch
