#include "planner/batch/methods.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/errors.hpp"
#include "planner/batch/search.hpp"

namespace gridq::batch {
namespace {

/// Never leaves a slot idle that could run a task.
class ListDispatcher final : public Dispatcher {
 public:
  /// With `random`, a task takes any of the free slots. Without, it takes the fastest.
  ListDispatcher(std::vector<TaskIndex> order, std::optional<Random> random)
      : order_(std::move(order)), random_(random) {}

  Schedule dispatch(Progress& progress, Duration now) override {
    std::vector<SlotIndex> free;
    for (SlotIndex slot = 0; slot < progress.batch().slots; ++slot) {
      if (progress.is_free(slot)) {
        free.push_back(slot);
      }
    }
    Schedule started;
    for (auto next = order_.begin(); next != order_.end() && !free.empty(); ++next) {
      if (!progress.is_ready(*next)) {
        continue;
      }
      if (const std::optional<SlotIndex> slot = choose(progress.batch().tasks[*next], free)) {
        started.push_back(progress.start(*next, *slot, now));
        std::erase(free, *slot);
      }
    }
    return started;
  }

 private:
  std::optional<SlotIndex> choose(const Task& task, std::vector<SlotIndex> slots) {
    std::erase_if(slots, [&](SlotIndex slot) { return !task.fits(slot); });
    if (slots.empty()) {
      return std::nullopt;
    }
    return random_ ? slots[random_->below(slots.size())]
                   : std::ranges::min(slots, {}, [&](SlotIndex slot) { return task.times[slot]; });
  }

  std::vector<TaskIndex> order_;
  std::optional<Random> random_;
};

/// Gives each slot its next task in a plan, and may leave it idle for one that is not yet ready.
class PlanDispatcher final : public Dispatcher {
 public:
  PlanDispatcher(const Batch& batch, Schedule plan, bool keeps_planning, Random random)
      : order_(longest_first(batch)),
        has_chains_(batch.has_chains()),
        plan_(std::move(plan)),
        keeps_planning_(keeps_planning),
        random_(random) {}

  Schedule dispatch(Progress& progress, Duration now) override {
    std::erase_if(plan_,
                  [&](const Booking& booking) { return !progress.is_waiting(booking.task); });
    const bool upset = std::exchange(upsets_, progress.upsets()) != progress.upsets();
    if (upset || keeps_planning_) {
      plan_again(progress.batch(), progress.outlook(now), upset);
    }
    Schedule started;
    std::vector<bool> seen(progress.batch().slots);
    for (const Booking& booking : plan_) {
      if (!seen[booking.slot] && progress.is_free(booking.slot) &&
          progress.is_ready(booking.task)) {
        started.push_back(progress.start(booking.task, booking.slot, now));
      }
      seen[booking.slot] = true;
    }
    return started;
  }

 private:
  void plan_again(const Batch& batch, const Outlook& outlook, bool upset) {
    const Effort effort{.rounds = 8, .steps = 200'000};
    if (upset) {
      plan_ = book_soonest(batch, outlook, order_);
    } else if (has_chains_ && outlook.tasks.size() * batch.slots < effort.steps) {
      // Errors can leave an order of chains further from the best than a short search reaches.
      retime(batch, outlook, plan_);
      plan_ = std::ranges::min({plan_, book_soonest(batch, outlook, order_)}, {}, makespan);
    }
    plan_ = has_chains_ ? reorder(batch, outlook, std::move(plan_), effort, random_)
                        : balance(batch, outlook, plan_, effort, random_);
  }

  std::vector<TaskIndex> order_;
  bool has_chains_;
  Schedule plan_;
  bool keeps_planning_;
  Random random_;
  std::size_t upsets_ = 0;
};

std::vector<TaskIndex> shuffled(const Batch& batch, Random& random) {
  std::vector<TaskIndex> order = Outlook::at_start(batch).tasks;
  for (std::size_t left = order.size(); left > 1; --left) {
    std::swap(order[left - 1], order[random.below(left)]);
  }
  return order;
}

}  // namespace

std::unique_ptr<Dispatcher> greedy(const Batch& batch) {
  return std::make_unique<ListDispatcher>(longest_first(batch), std::nullopt);
}

std::unique_ptr<Dispatcher> make_dispatcher(Method method, const Batch& batch, Schedule plan,
                                            Random random) {
  if (method == Method::greedy) {
    return greedy(batch);
  }
  if (method == Method::random) {
    std::vector<TaskIndex> order = shuffled(batch, random);
    return std::make_unique<ListDispatcher>(std::move(order), random);
  }
  return std::make_unique<PlanDispatcher>(batch, std::move(plan), method == Method::replan, random);
}

Schedule rehearse(const Batch& batch, Dispatcher& dispatcher, const Batch& actual) {
  Progress progress{batch};
  Schedule happened;
  std::multimap<Duration, SlotIndex> endings;
  for (Duration now; !progress.is_over();) {
    for (Booking booking : dispatcher.dispatch(progress, now)) {
      booking.end = now + actual.tasks[booking.task].times[booking.slot];
      endings.emplace(booking.end, booking.slot);
      happened.push_back(booking);
    }
    GRIDQ_CHECK(!endings.empty());
    now = endings.begin()->first;
    for (; !endings.empty() && endings.begin()->first == now; endings.erase(endings.begin())) {
      progress.finish(endings.begin()->second);
    }
  }
  return happened;
}

}  // namespace gridq::batch
