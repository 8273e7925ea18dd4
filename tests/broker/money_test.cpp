// Prices and budgets, on a free core and four paid ones. A paid core-second costs 1.
#include <gmock/gmock.h>

#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {
namespace {

struct Money : ::testing::Test, FakeGrid {
  Money() {
    settings.policy = {};
    star({"free"});
    add_resource("paid", {.cores = 4, .price = 3600});
    chain({"broker", "paid"});
    submit({.name = "ten", .tasks = {{1, 40}}}, {.takes = 10_s});
    run_for(500_s);
  }

  JobId array_of(std::uint32_t tasks, Duration deadline, double budget = no_budget,
                 Duration takes = 10_s) {
    return submit({.name = "ten", .deadline = deadline, .tasks = {{1, tasks}}, .budget = budget},
                  {.takes = takes});
  }

  double paid_seconds(JobId job) const {
    double seconds = 0;
    for (const Execution& run : executions(job)) {
      seconds += run.resource == "paid" ? (run.ended - run.started).value() : 0;
    }
    return seconds;
  }

  double cost_of_tasks(JobId job, std::uint32_t tasks) const {
    double cost = 0;
    for (std::uint32_t number = 1; number <= tasks; ++number) {
      EXPECT_EQ(state(job, number), TaskState::completed) << number;
      EXPECT_FALSE(task(job, number).late) << number;
      cost += task(job, number).tries.cost;
    }
    return cost;
  }
};

TEST_F(Money, AJobWithNeitherDeadlineNorBudgetTakesTheCheapestCores) {
  EXPECT_EQ(cost_of_tasks(JobId{1}, 40), 0);
  const JobId wide = submit({.requirements = {{2}}, .tasks = {{1, 1}}}, {.takes = 10_s});
  run_for(11_s);
  EXPECT_NEAR(cost_of_tasks(wide, 1), 20, 0.01);
}

TEST_F(Money, ADeadlineBuysNothingIfTheFreeCoreSuffices) {
  const JobId job = array_of(20, 215_s);
  run_for(215_s);
  EXPECT_EQ(cost_of_tasks(job, 20), 0);
}

TEST_F(Money, ADeadlineBuysOnlyWhatTheFreeCoreCannotEndInTime) {
  const JobId job = array_of(20, 129_s);
  run_for(129_s);
  EXPECT_NEAR(cost_of_tasks(job, 20), 8 * 10, 0.01);
}

TEST_F(Money, ABudgetWithoutADeadlineIsSpentOnEndingSooner) {
  const JobId job = array_of(20, forever, 105);
  run_for(125_s);
  EXPECT_THAT(cost_of_tasks(job, 20), ::testing::AllOf(::testing::Ge(80), ::testing::Le(105)));
}

TEST_F(Money, ABudgetHoldsWhenTasksOutlastTheirEstimateWhileTheBrokerIsDown) {
  const JobId job = array_of(6, forever, 55, 100_s);
  run_for(3_s);
  crash("broker");
  run_for(150_s);
  restart("broker");
  run_for(1000_s);
  EXPECT_THAT(paid_seconds(job), ::testing::AllOf(::testing::Gt(20), ::testing::Le(55)));
  EXPECT_NEAR(cost_of_tasks(job, 6), paid_seconds(job), 0.01);
}

TEST_F(Money, AJobThatMayPayPassesThoseThatMayNot) {
  for (int job = 0; job < 100; ++job) {
    array_of(1, 2000_s);
  }
  const JobId sooner = array_of(4, forever, 1000);
  run_for(12_s);
  EXPECT_NEAR(cost_of_tasks(sooner, 4), 40, 0.01);
}

TEST_F(Money, AJobWaitsForAFreeResourceThatIsDownUntilThatIsDrained) {
  crash("free");
  const JobId job = array_of(1, forever);
  run_for(100_s);
  EXPECT_EQ(state(job, 1), TaskState::waiting);
  broker().set_drained("free", true);
  run_for(11_s);
  EXPECT_NEAR(cost_of_tasks(job, 1), 10, 0.01);
}

}  // namespace
}  // namespace gridq::testing
