// A pool of up to four workers of two cores, which take five seconds to come, beside a free core.
#include <gmock/gmock.h>

#include "tests/support/fake/fake_supply.hpp"

namespace gridq::testing {
namespace {

struct PoolOfWorkers : ::testing::Test, FakeGrid {
  PoolSettings pool{.name = "pool",
                    .capacity = {.cores = 2, .price = 3600},
                    .max_workers = 4,
                    .idle = 10_s,
                    .start_timeout = 30_s,
                    .patience = 5_s};
  std::optional<FakeSupply> machines;

  void open() {
    machines.emplace(*this, pool);
    add_resource("free");
    chain({"broker", "free"});
    submit({.name = "ten", .requirements = {.tags = {"@free"}}, .tasks = {{1, 40}}},
           {.takes = 10_s});
    run_for(500_s);
  }

  JobId array_of(std::uint32_t tasks, Duration deadline = forever) {
    return submit({.name = "ten", .deadline = deadline, .tasks = {{1, tasks}}}, {.takes = 10_s});
  }

  PoolStatus status() { return broker().pools().all().front().status(now()); }
};

TEST_F(PoolOfWorkers, APaidPoolStartsAsFewAsADeadlineNeedsAndStopsThemWhenIdle) {
  open();
  array_of(30);
  array_of(10, 500_s);
  run_for(500_s);
  EXPECT_EQ(machines->machines().size(), 0);

  const JobId job = array_of(100, 400_s);
  run_for(400_s);
  EXPECT_TRUE(store().closed(job));
  EXPECT_LE(machines->most_at_once(), 2);
  run_for(11_s);
  EXPECT_EQ(machines->existing(), 0);
  EXPECT_NEAR(status().delay.value(), 5, 0.1);
  EXPECT_NEAR(status().spent, machines->spent(), 1);
  EXPECT_LT(status().spent, 1.25 * 600);
}

TEST_F(PoolOfWorkers, AFreePoolStartsOnlyWhatEndsTheWorkUsefullySooner) {
  pool.capacity.price = 0;
  open();
  array_of(1);
  run_for(50_s);
  EXPECT_EQ(machines->machines().size(), 0);
  const JobId job = array_of(90);
  run_for(130_s);
  EXPECT_TRUE(store().closed(job));
  EXPECT_EQ(machines->most_at_once(), 4);
}

TEST_F(PoolOfWorkers, NoTaskIsSentToAWorkerThatItWouldOutlast) {
  pool.capacity.price = 0;
  pool.lifetime = 45_s;
  open();
  const JobId endless = submit({.requirements = {{2}}, .time_limit = 60_s});
  const JobId job = array_of(200);
  run_for(500_s);
  EXPECT_TRUE(store().closed(job));
  EXPECT_EQ(executions(job).size(), 200);
  EXPECT_GT(machines->machines().size(), 8);
  EXPECT_THAT(executions(endless), ::testing::IsEmpty());
}

TEST_F(PoolOfWorkers, NoneIsPaidForAJobWhoseBudgetWouldNotLetItStart) {
  open();
  const JobId job = submit({.requirements = {{2}}, .budget = 0.01});
  run_for(200_s);
  EXPECT_EQ(state(job), TaskState::waiting);
  EXPECT_EQ(machines->machines().size(), 0);
}

TEST_F(PoolOfWorkers, JobsThatWouldOutlastAWorkerDoNotHoldUpTheOneThatItIsPaidFor) {
  pool.lifetime = 45_s;
  open();
  for (int job = 0; job < 100; ++job) {
    submit({.requirements = {{2}}, .time_limit = 60_s});
  }
  const JobId brief = submit({.name = "brief", .requirements = {{2}}, .time_limit = 20_s});
  run_for(100_s);
  EXPECT_EQ(state(brief), TaskState::completed);
  EXPECT_EQ(machines->machines().size(), 1);
}

struct PoolWithRandomJobs : PoolOfWorkers, ::testing::WithParamInterface<std::uint64_t> {};
INSTANTIATE_TEST_SUITE_P(Seeds, PoolWithRandomJobs, ::testing::Range<std::uint64_t>(0, 40));

TEST_P(PoolWithRandomJobs, StopsSpendingOnceAllThatCanRunHasRun) {
  Random random{GetParam()};
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, random.uniform());
  };
  const auto maybe = [&](double low, double high) {
    return random.below(2) == 0 ? forever : Duration{between(low, high)};
  };
  pool.lifetime = maybe(30, 300);
  pool.max_spend = maybe(100, 10'000).value();
  settings.policy.placement = random.below(2) == 0 ? "smart" : "round-robin";
  open();
  for (int job = 0; job < 5; ++job) {
    const Duration limit = maybe(1, 300);
    submit({.name = random.below(2) == 0 ? "ten" : "new",
            .deadline = maybe(5, 500),
            .requirements = {{static_cast<std::uint32_t>(1 + random.below(2))}},
            .tasks = {{1, static_cast<std::uint32_t>(between(1, 10))}},
            .time_limit = limit,
            .no_pause = random.below(4) == 0,
            .priority = static_cast<std::int32_t>(random.below(2)),
            .max_running = static_cast<std::uint32_t>(random.below(3)),
            .restartable = random.below(4) == 0,
            .budget = maybe(0.01, 1000).value()},
           {.takes = std::min(Duration{between(1, 200)}, limit)});
  }
  run_for(20000_s);
  const double spent = machines->spent();
  run_for(1000_s);
  EXPECT_EQ(machines->spent(), spent);
}

TEST_F(PoolOfWorkers, StartsThatFailOrHangBackOffUntilOneWorks) {
  using Kind = FakeSupply::Fate::Kind;
  open();
  Kind fate = Kind::fails;
  machines->next_fate = [&] { return FakeSupply::Fate{fate, 100_ms}; };
  const JobId job = submit({.requirements = {{2}}});
  run_for(60_s);
  EXPECT_EQ(machines->machines().size(), 5);  // After 0, 2, 6, 14 and 30 s.
  EXPECT_THAT(status().remark, ::testing::HasSubstr("pool-1 failed; the next try"));
  fate = Kind::hangs;
  run_for(40_s);
  EXPECT_THAT(status().remark, ::testing::HasSubstr("pool-2 has not joined in 30s"));
  fate = Kind::joins;
  run_for(100_s);
  EXPECT_EQ(state(job), TaskState::completed);
  EXPECT_EQ(status().remark, "");
}

TEST_F(PoolOfWorkers, ARestartedBrokerKeepsItsWorkersAndItsCap) {
  pool.max_spend = 300;
  open();
  const JobId job = array_of(100, 130_s);
  run_for(12_s);
  const std::size_t started = machines->machines().size();
  crash("broker");
  run_for(2_s);
  restart("broker");
  run_for(3_s);
  EXPECT_EQ(status().running, started);
  run_for(2000_s);
  EXPECT_TRUE(store().closed(job));
  EXPECT_THAT(machines->spent(), ::testing::AllOf(::testing::Gt(150), ::testing::Le(300)));
}

TEST_F(PoolOfWorkers, AStopThatFailsIsTriedAgainUntilTheWorkerIsRevoked) {
  open();
  int stops = 0;
  machines->next_stop_problem = [&] { return ++stops > 0 ? "is stuck" : ""; };
  submit({.requirements = {{2}}});
  run_for(40_s);
  EXPECT_GT(stops, 2);
  EXPECT_EQ(status().remark, "pool-1 is stuck");
  EXPECT_TRUE(broker().pools().revoke("pool-1"));
  EXPECT_EQ(status().stopping, 0);
}

}  // namespace
}  // namespace gridq::testing
