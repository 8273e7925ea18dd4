// Outages, lost resources and restarts. The lease is 30 s.
#include <gmock/gmock.h>

#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {
namespace {

using enum TaskState;

bool lose_all(Frame& /*frame*/) { return false; }

struct Outages : ::testing::Test, FakeGrid {};

TEST(Lease, AnOutageShorterThanItRerunsNothingWheneverItBegins) {
  for (const bool probe_busy : {true, false}) {
    for (Duration begins = 100_ms; begins < 16_s; begins += 700_ms) {
      FakeGrid grid;
      grid.probe_busy = probe_busy;
      grid.star({"a", "b"});
      const JobId job = grid.submit({}, {.takes = 20_s, .input = "kept"});
      grid.run_for(begins);
      grid.cut("broker", "a");
      grid.run_for(29'900_ms);
      grid.mend("broker", "a");
      grid.run_for(1_s);
      ASSERT_EQ(grid.state(job), completed) << begins.value();
      EXPECT_EQ(grid.store().output(job), "kept");
      EXPECT_EQ(grid.executions(job).size(), 1) << begins.value();
    }
  }
}

TEST_F(Outages, ALostResourceCostsItsRunningTaskAnInfrastructureFailureAndItsQueuedTaskNothing) {
  star({"a"});
  const JobId started = submit({}, {.takes = 10_s});
  const JobId queued = submit({}, {.takes = 10_s});
  run_for(1_s);
  add_resource("b");
  chain({"broker", "b"});
  crash("a");
  run_for(29_s);
  EXPECT_EQ(task(started).resource, "a");

  run_for(30_s);
  for (const JobId job : {started, queued}) {
    EXPECT_EQ(state(job), completed);
    EXPECT_EQ(task(job).resource, "b");
    EXPECT_EQ(task(job).tries.failures, 0);
  }
  EXPECT_EQ(task(started).tries.infrastructure_failures, 1);
  EXPECT_EQ(task(queued).tries.infrastructure_failures, 0);
}

TEST_F(Outages, AResourceThatRestartsLosesItsTasksWithoutWaitingForTheLease) {
  star({"a"});
  const JobId job = submit({}, {.takes = 2_s});
  run_for(1_s);
  crash("a");
  restart("a");
  run_for(3_s);
  EXPECT_EQ(state(job), completed);
  EXPECT_EQ(executions(job).size(), 2);
}

TEST_F(Outages, ATaskThatTakesItsHostDownEveryTimeFailsInTheEnd) {
  star({"a"});
  const JobId job = submit({}, {.takes = 100_s});
  for (int round = 0; round < 10; ++round) {
    run_for(1_s);
    crash("a");
    restart("a");
  }
  EXPECT_EQ(state(job), failed);
  EXPECT_EQ(task(job).ending.kind, Ending::Kind::lost);
  EXPECT_EQ(executions(job).size(), 5);
}

TEST_F(Outages, TheResultOfAnAttemptThatWasGivenUpOnIsIgnored) {
  star({"a", "b"});
  const JobId job = submit({}, {.takes = 20_s, .endings = {exit_code(7), exit_code(0)}});
  run_for(1_s);
  cut("broker", "a");
  run_for(45_s);
  ASSERT_EQ(executions(job).size(), 2);

  mend("broker", "a");
  run_for(1_s);
  EXPECT_GT(line("a", "broker").count<Result>(), 0);
  EXPECT_EQ(state(job), running);
  EXPECT_EQ(executor("a").held(), 0);
  run_for(20_s);
  EXPECT_EQ(state(job), completed);
}

TEST_F(Outages, AHungResourceIsSetAsideUntilItAnswersAgain) {
  star({"a", "b"});
  line("a", "broker").tamper = lose_all;
  const JobId stuck = submit();
  run_for(60_s);
  const JobId meanwhile = submit({.tasks = {{1, 2}}});
  run_for(5_s);
  EXPECT_EQ(task(stuck).resource, "b");
  EXPECT_EQ(task(meanwhile, 1).resource, "b");
  EXPECT_EQ(task(meanwhile, 2).resource, "b");

  line("a", "broker").tamper = nullptr;
  run_for(10_s);
  const JobId afterwards = submit();
  run_for(5_s);
  EXPECT_EQ(task(afterwards).resource, "a");
  EXPECT_EQ(state(afterwards), completed);
}

TEST_F(Outages, ACancelDuringAnOutageReachesTheResourceAfterIt) {
  star({"a"});
  const JobId job = submit({}, {.takes = 1000_s});
  run_for(1_s);
  cut("broker", "a");
  broker().cancel(job, all_tasks);
  run_for(100_s);
  mend("broker", "a");
  run_for(1_s);
  EXPECT_TRUE(executions(job).at(0).stopped);
}

TEST_F(Outages, WithoutProbesASlowPathIsNotTakenForALostOne) {
  probe_busy = false;
  add_broker();
  add_resource("a");
  const JobId job = submit();
  chain({"broker", "a"}, Bandwidth{1e6}, 100_s);
  run_for(1000_s);
  EXPECT_EQ(state(job), completed);
  EXPECT_EQ(task(job).tries.dispatches, 1);
  EXPECT_EQ(line("broker", "a").count<Renew>(), 1);
}

struct Restarts : ::testing::Test, FakeGrid {
  void broker_is_down_for(Duration span) {
    crash("broker");
    run_for(span);
    restart("broker");
  }
};

TEST_F(Restarts, TheBrokerPicksUpFinishedRunningQueuedAndBlockedTasks) {
  star({"a"});
  const JobId array = submit({.tasks = {{1, 4}}}, {.takes = 40_s, .input = noise(25'000)});
  const JobId dependant = submit({.after = {array}});
  run_for(50_s);
  broker_is_down_for(50_s);  // Longer than the lease, which starts anew with the broker.
  run_for(100_s);
  for (std::uint32_t number = 1; number <= 4; ++number) {
    EXPECT_EQ(state(array, number), completed);
    EXPECT_EQ(store().output(array, number), noise(25'000));
  }
  EXPECT_EQ(executions(array).size(), 4);
  EXPECT_EQ(state(dependant), completed);
}

TEST_F(Restarts, AResultThatWasNotYetDurableIsFetchedAgain) {
  star({"a"});
  const JobId job = submit({}, {.input = "twice"});
  run_for(500_ms);
  store().set_stalled(true);
  run_for(2_s);
  broker_is_down_for(1_s);
  EXPECT_EQ(state(job), running);
  run_for(1_s);
  EXPECT_EQ(state(job), completed);
  EXPECT_EQ(store().output(job), "twice");
  EXPECT_EQ(executions(job).size(), 1);
}

TEST_F(Restarts, AnInputThatWasHalfSentIsSentAnew) {
  star({"a"});
  const JobId job = submit({}, {.input = noise(200'000)});
  run_for(100_ms);
  broker_is_down_for(1_s);
  run_for(5_s);
  EXPECT_EQ(store().output(job), noise(200'000));
  EXPECT_EQ(task(job).tries.infrastructure_failures, 0);
}

TEST_F(Restarts, DeadlinesAndExpiryKeepCountingWhileTheBrokerIsDown) {
  star({"a"}, {.cores = 2});
  const JobId late = submit({.deadline = 10_s}, {.takes = 5_s});
  const JobId given_up = submit({.expire = 10_s}, {.takes = 100_s});
  run_for(1_s);
  broker_is_down_for(20_s);
  run_for(1_s);
  EXPECT_TRUE(task(late).late);
  EXPECT_EQ(state(given_up), expired);
  EXPECT_TRUE(executions(given_up).at(0).stopped);
}

TEST_F(Restarts, AnAnswerMeantForTheEarlierBrokerRerunsNothing) {
  add_broker();
  add_router("hub");
  add_resource("a", {.cores = 2});
  chain({"broker", "hub"});
  chain({"hub", "a"}, Bandwidth{1e6}, 1_s);
  submit({}, {.takes = 100_s});
  while (line("a", "hub").count<Holdings>() < 5) {
    run_for(10_ms);
  }
  broker_is_down_for(1_ms);
  const JobId job = submit();
  run_for(10_s);
  EXPECT_EQ(state(job), completed);
  EXPECT_EQ(task(job).tries.dispatches, 1);
}

}  // namespace
}  // namespace gridq::testing
