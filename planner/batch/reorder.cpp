#include <algorithm>

#include "planner/batch/search.hpp"

namespace gridq::batch {
namespace {

/// Most changes leave the makespan as it is, so a weighted mean of the ends is added. Its weights
/// favour long chains first, which leaves short work to even out errors at the end.
class Cost {
 public:
  Cost(const Batch& batch, const Schedule& schedule) : weights_(batch.tasks.size()) {
    const std::vector<Duration> tails = chain_tails(batch);
    constexpr double share = 0.1;
    double total = 0;
    for (const Booking& booking : schedule) {
      weights_[booking.task] =
          batch.tasks[booking.task].fastest().value() * tails[booking.task].value();
      total += weights_[booking.task];
    }
    for (double& weight : weights_) {
      weight *= share / total;
    }
  }

  Duration operator()(const Schedule& schedule) const {
    Duration cost = makespan(schedule);
    for (const Booking& booking : schedule) {
      cost += booking.end * weights_[booking.task];
    }
    return cost;
  }

 private:
  std::vector<double> weights_;
};

/// To any place between its neighbours in its chain.
void shift(const Batch& batch, Schedule& schedule, std::size_t from, Random& random) {
  const Booking moved = schedule[from];
  std::size_t first = from;
  while (first > 0 && batch.tasks[moved.task].after != schedule[first - 1].task) {
    --first;
  }
  std::size_t last = from;
  while (last + 1 < schedule.size() && batch.tasks[schedule[last + 1].task].after != moved.task) {
    ++last;
  }
  const std::size_t to = first + random.below(last - first + 1);
  schedule.erase(schedule.begin() + static_cast<std::ptrdiff_t>(from));
  schedule.insert(schedule.begin() + static_cast<std::ptrdiff_t>(to), moved);
}

/// The result may put a task on a slot that it does not fit, and then ends never.
void change(const Batch& batch, Schedule& schedule, Random& random) {
  const std::size_t position = random.below(schedule.size());
  if (const std::size_t kind = random.below(3); kind == 0) {
    schedule[position].slot = random.below(batch.slots);
  } else if (kind == 1) {
    std::swap(schedule[position].slot, schedule[random.below(schedule.size())].slot);
  }
  if (random.chance(0.6)) {
    shift(batch, schedule, position, random);
  }
}

}  // namespace

// Burke and Bykov's late acceptance: a change holds if it is no worse than the schedule was a fixed
// number of changes ago.
Schedule reorder(const Batch& batch, const Outlook& outlook, Schedule start, const Effort& effort,
                 Random& random) {
  retime(batch, outlook, start);
  sort_by_start(start);
  const std::size_t changes =
      std::min(effort.rounds * start.size() * 4, effort.steps / (batch.tasks.size() + batch.slots));
  if (changes == 0) {
    return start;
  }
  const Cost cost_of{batch, start};
  Schedule best = start;
  Duration best_end = makespan(best);
  Schedule present = std::move(start);
  Duration cost = cost_of(present);
  std::vector<Duration> earlier(1 + changes / (20 * present.size()), cost);
  Schedule tried;
  for (std::size_t count = 0; count < changes && best_end > effort.good_enough && effort.has_time();
       ++count) {
    tried = present;
    change(batch, tried, random);
    retime(batch, outlook, tried);
    Duration& cost_then = earlier[count % earlier.size()];
    if (const Duration tried_cost = cost_of(tried); tried_cost <= std::max(cost, cost_then)) {
      present.swap(tried);
      cost = tried_cost;
      if (const Duration end = makespan(present); end < best_end) {
        best = present;
        best_end = end;
      }
    }
    cost_then = cost;
  }
  return best;
}

}  // namespace gridq::batch
