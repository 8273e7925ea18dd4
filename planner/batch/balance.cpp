#include <algorithm>
#include <span>

#include "planner/batch/search.hpp"

namespace gridq::batch {
namespace {

/// Rounding must not pass for a gain, or two slots could trade the same tasks for ever.
constexpr double least_gain = 1e-12;
/// Of one slot's tasks in one comparison.
constexpr std::size_t most_compared = 48;

struct Pile {
  std::vector<TaskIndex> tasks;
  Duration end;
};

/// Iterated local search: evens out pairs of slots until none can be, then shakes a few tasks.
class Balancer {
 public:
  Balancer(const Batch& batch, const Outlook& outlook, const Schedule& start, Random& random)
      : batch_(batch), random_(random), piles_(batch.slots) {
    for (SlotIndex slot = 0; slot < batch.slots; ++slot) {
      piles_[slot].end = outlook.slot_free[slot];
      if (piles_[slot].end < forever) {
        slots_.push_back(slot);
      }
    }
    for (const Booking& booking : start) {
      put(booking.task, booking.slot);
    }
  }

  std::vector<Pile> run(const Effort& effort) {
    std::vector<Pile> best;
    Duration best_end = forever;
    for (std::size_t round = 0; round <= effort.rounds && steps_ < effort.steps &&
                                best_end > effort.good_enough && effort.has_time();
         ++round) {
      if (round > 0) {
        shake();
      }
      while (steps_ < effort.steps && effort.has_time() && even_out_a_pair()) {
      }
      if (const Duration end = last_end(); end < best_end * (1 - least_gain)) {
        best = piles_;
        best_end = end;
      } else {
        piles_ = best;
      }
      steps_ += batch_.tasks.size();
    }
    return best;
  }

 private:
  Duration time(TaskIndex task, SlotIndex slot) const { return batch_.tasks[task].times[slot]; }

  void put(TaskIndex task, SlotIndex slot) {
    piles_[slot].tasks.push_back(task);
    piles_[slot].end += time(task, slot);
  }

  void move(TaskIndex task, SlotIndex from, SlotIndex to) {
    std::erase(piles_[from].tasks, task);
    piles_[from].end -= time(task, from);
    put(task, to);
  }

  Duration last_end() const {
    Duration last;
    for (const Pile& pile : piles_) {
      last = pile.tasks.empty() ? last : std::max(last, pile.end);
    }
    return last;
  }

  void shake() {
    for (int moves = 0; moves < 3; ++moves) {
      const SlotIndex from = slots_[random_.below(slots_.size())];
      const SlotIndex to = slots_[random_.below(slots_.size())];
      if (const std::vector<TaskIndex>& tasks = piles_[from].tasks; !tasks.empty()) {
        const TaskIndex task = tasks[random_.below(tasks.size())];
        move(task, from, batch_.tasks[task].fits(to) ? to : from);
      }
    }
  }

  /// Tries the slots that end furthest apart first.
  bool even_out_a_pair() {
    std::ranges::sort(slots_, {}, [&](SlotIndex slot) {
      return std::pair{piles_[slot].end, slot};
    });
    steps_ += 8 * slots_.size();
    const std::size_t give_up = steps_ + 1'000'000;
    for (std::size_t late = slots_.size(); late-- > 0 && steps_ < give_up;) {
      for (std::size_t early = 0; early < late && !piles_[slots_[late]].tasks.empty(); ++early) {
        if (even_out(slots_[late], slots_[early])) {
          return true;
        }
      }
    }
    return false;
  }

  std::span<const TaskIndex> sample(SlotIndex slot) {
    const std::span<const TaskIndex> tasks = piles_[slot].tasks;
    return tasks.size() <= most_compared
               ? tasks
               : tasks.subspan(random_.below(tasks.size() - most_compared + 1), most_compared);
  }

  /// Makes the move or swap that brings the later of the two ends forward most.
  bool even_out(SlotIndex late, SlotIndex early) {
    Duration best = piles_[late].end * (1 - least_gain);
    std::optional<TaskIndex> given;
    std::optional<TaskIndex> taken;
    const std::span<const TaskIndex> others = sample(early);
    for (const TaskIndex task : sample(late)) {
      const Duration late_end = piles_[late].end - time(task, late);
      const Duration early_end = piles_[early].end + time(task, early);
      const auto consider = [&](Duration end, std::optional<TaskIndex> other) {
        if (end < best) {
          best = end;
          given = task;
          taken = other;
        }
      };
      consider(std::max(late_end, early_end), std::nullopt);
      for (const TaskIndex other : others) {
        consider(std::max(late_end + time(other, late), early_end - time(other, early)), other);
      }
      steps_ += others.size() + 1;
    }
    if (given) {
      move(*given, late, early);
    }
    if (taken) {
      move(*taken, early, late);
    }
    return given.has_value();
  }

  const Batch& batch_;
  Random& random_;
  std::vector<Pile> piles_;
  /// Those that are not lost.
  std::vector<SlotIndex> slots_;
  std::size_t steps_ = 0;
};

}  // namespace

Schedule balance(const Batch& batch, const Outlook& outlook, const Schedule& start,
                 const Effort& effort, Random& random) {
  Schedule schedule;
  if (start.empty()) {
    return schedule;
  }
  std::vector<Pile> piles = Balancer{batch, outlook, start, random}.run(effort);
  for (SlotIndex slot = 0; slot < batch.slots; ++slot) {
    std::ranges::stable_sort(piles[slot].tasks, std::greater{},
                             [&](TaskIndex task) { return batch.tasks[task].times[slot]; });
    for (const TaskIndex task : piles[slot].tasks) {
      schedule.push_back({task, slot});
    }
  }
  retime(batch, outlook, schedule);
  return schedule;
}

}  // namespace gridq::batch
