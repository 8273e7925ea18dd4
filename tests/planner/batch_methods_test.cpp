// The methods against hand arithmetic and brute force, and with slots that come and go.
#include <gmock/gmock.h>

#include <algorithm>

#include "planner/batch/methods.hpp"
#include "planner/batch/search.hpp"
#include "planner/solver/optimise.hpp"

namespace gridq::batch {
namespace {

Batch on_equal_slots(std::size_t slots, const std::vector<double>& seconds) {
  Batch batch{slots};
  for (const double time : seconds) {
    batch.tasks.push_back({std::vector(slots, Duration{time})});
  }
  return batch;
}

/// Unrelated times, and now and then a slot on which a task may not run.
Batch drawn(Random& random, std::size_t tasks, std::size_t slots, double chained) {
  Batch batch{slots};
  for (TaskIndex index = 0; index < tasks; ++index) {
    Task& task = batch.tasks.emplace_back();
    const SlotIndex sure = random.below(slots);
    for (SlotIndex slot = 0; slot < slots; ++slot) {
      task.times.push_back(slot == sure || random.chance(0.7) ? Duration{1 + 99 * random.uniform()}
                                                              : forever);
    }
    task.after = index > 0 && random.chance(chained) ? std::optional{index - 1} : std::nullopt;
  }
  return batch;
}

void expect_valid(const Batch& batch, const Schedule& schedule) {
  ASSERT_EQ(schedule.size(), batch.tasks.size());
  std::vector<std::optional<Duration>> ends(batch.tasks.size());
  std::vector<Duration> free(batch.slots);
  for (const Booking& booking : schedule) {
    const Task& task = batch.tasks[booking.task];
    EXPECT_FALSE(ends[booking.task].has_value());
    EXPECT_NEAR((booking.end - booking.start).value(), task.times[booking.slot].value(), 1e-9);
    EXPECT_GE(booking.start, free[booking.slot]);
    EXPECT_GE(booking.start, task.after ? ends[*task.after].value_or(forever) : Duration{});
    ends[booking.task] = free[booking.slot] = booking.end;
  }
}

/// Tries every order with every choice of slots. It shares no code with the planner.
struct BruteForce {
  const Batch& batch;
  std::vector<double> ends = std::vector<double>(batch.tasks.size());
  std::vector<double> free = std::vector<double>(batch.slots);
  double best = forever.value();

  void extend(std::size_t placed, double last_end) {
    if (placed == ends.size()) {
      best = last_end;
      return;
    }
    for (TaskIndex index = 0; index < ends.size(); ++index) {
      const Task& task = batch.tasks[index];
      if (ends[index] > 0 || (task.after && ends[*task.after] == 0)) {
        continue;
      }
      for (SlotIndex slot = 0; slot < batch.slots; ++slot) {
        const double was_free = free[slot];
        const double end =
            std::max(was_free, task.after ? ends[*task.after] : 0) + task.times[slot].value();
        if (std::max(last_end, end) < best) {
          ends[index] = free[slot] = end;
          extend(placed + 1, std::max(last_end, end));
          ends[index] = 0;
          free[slot] = was_free;
        }
      }
    }
  }
};

TEST(BatchSolver, EqualsBruteForceFromAPoorStart) {
  Random random{7};
  int improved = 0;
  for (int round = 0; round < 60; ++round) {
    SCOPED_TRACE(round);
    const std::size_t tasks = 4 + random.below(4);
    const Batch batch = drawn(random, tasks, 2 + random.below(2), round % 4 == 0 ? 0 : 0.6);
    BruteForce brute{batch};
    brute.extend(0, 0);
    const Schedule start =
        rehearse(batch, *make_dispatcher(Method::random, batch, {}, random), batch);
    const Optimised best = optimise(batch, start, {.gap = 0});
    expect_valid(batch, best.schedule);
    EXPECT_NEAR(makespan(best.schedule).value(), brute.best, 1e-4);
    EXPECT_NEAR(best.bound.value(), brute.best, 1e-3);
    EXPECT_LE(lower_bound(batch).value(), brute.best + 1e-9);
    improved += makespan(start).value() > brute.best + 1 ? 1 : 0;
  }
  EXPECT_GT(improved, 30);
}

TEST(BatchSolver, StoppedEarlyItKeepsItsStartAndATrueBound) {
  Random random{11};
  for (int round = 0; round < 20; ++round) {
    const Batch batch = drawn(random, 7, 2, 0.6);
    BruteForce brute{batch};
    brute.extend(0, 0);
    const Schedule start = rehearse(batch, *greedy(batch), batch);
    for (const Limits& limits :
         {Limits{.nodes = 2}, Limits{.gap = 0.3}, Limits{.time = Duration{}}}) {
      const Optimised best = optimise(batch, start, limits);
      EXPECT_LE(makespan(best.schedule), makespan(start));
      EXPECT_LE(best.bound.value(), brute.best + 1e-4);
    }
  }
}

TEST(BatchMethods, GreedyMissesWhatThePlanFinds) {
  const Batch batch = on_equal_slots(2, {2, 3, 2, 3, 2});
  EXPECT_EQ(makespan(rehearse(batch, *greedy(batch), batch)), Duration{7});
  EXPECT_EQ(makespan(search(batch, 0)), Duration{6});
  EXPECT_EQ(lower_bound(batch), Duration{6});
}

TEST(BatchMethods, OnlyReplanMovesWorkFromBehindATaskThatOverruns) {
  const Batch batch = on_equal_slots(2, {5, 4, 2, 1});
  const Batch actual = on_equal_slots(2, {5, 14, 2, 1});
  const auto ends = [&](Method method) {
    return makespan(
        rehearse(batch, *make_dispatcher(method, batch, search(batch, 0), Random{1}), actual));
  };
  EXPECT_EQ(ends(Method::mip), Duration{16});
  EXPECT_EQ(ends(Method::replan), Duration{14});
}

TEST(BatchMethods, AllKeepToChainsAndSlotsWhateverTheErrors) {
  Random random{3};
  for (int round = 0; round < 12; ++round) {
    const std::size_t tasks = 1 + random.below(14);
    const Batch batch = drawn(random, tasks, 1 + random.below(4), round % 2 == 0 ? 0 : 0.5);
    Batch actual = batch;
    for (Task& task : actual.tasks) {
      const double factor = random.lognormal(1, 1);
      std::ranges::transform(task.times, task.times.begin(),
                             [&](Duration time) { return time * factor; });
    }
    const Schedule plan = search(batch, 0.05);
    expect_valid(batch, plan);
    for (const Method method : {Method::random, Method::greedy, Method::mip, Method::replan}) {
      expect_valid(actual, rehearse(batch, *make_dispatcher(method, batch, plan, random), actual));
    }
    EXPECT_LE(
        makespan(rehearse(batch, *make_dispatcher(Method::replan, batch, plan, random), batch))
            .value(),
        makespan(plan).value() + 1e-9);
  }
}

TEST(BatchMethods, AllFinishThoughSlotsAreLostAndTasksFail) {
  Random random{5};
  for (int round = 0; round < 40; ++round) {
    const Batch batch = drawn(random, 10, 3, round % 3 == 0 ? 0 : 0.5);
    const auto dispatcher = make_dispatcher(static_cast<Method>(round % 4), batch,
                                            rehearse(batch, *greedy(batch), batch), random);
    Progress progress{batch};
    for (int event = 0; !progress.is_over(); ++event) {
      ASSERT_LT(event, 2000) << "round " << round;
      dispatcher->dispatch(progress, Duration{10.0 * event});
      const SlotIndex slot = random.below(batch.slots);
      const bool is_lost = random.chance(0.2);
      if (progress.running_on(slot) && is_lost) {
        progress.take_back(slot);
      } else if (progress.running_on(slot)) {
        random.chance(0.1) ? progress.fail(slot) : progress.finish(slot);
      }
      progress.set_usable(slot, !is_lost);
    }
  }
}

TEST(BatchMethods, AFailureDropsTheRestOfItsChainAlone) {
  Batch batch = on_equal_slots(1, {1, 1, 1, 1});
  batch.tasks[2].after = 0;
  batch.tasks[3].after = 2;
  Progress progress{batch};
  progress.start(0, 0, {});
  progress.fail(0);
  EXPECT_THAT(progress.outlook({}).tasks, ::testing::ElementsAre(1));
}

TEST(BatchSearch, StopsWithAValidScheduleWhenTheTimeIsUp) {
  for (const double chained : {0.0, 0.6}) {
    Random random{3};
    const Batch batch = drawn(random, 60, 3, chained);
    int looks = 0;
    expect_valid(batch, search(batch, 0, [&] { return ++looks > 5; }));
    EXPECT_THAT(looks, ::testing::AllOf(::testing::Gt(5), ::testing::Lt(10)));
  }
}

}  // namespace
}  // namespace gridq::batch
