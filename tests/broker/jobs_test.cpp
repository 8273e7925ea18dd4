// A job's way from submission to its one outcome.
#include <gmock/gmock.h>

#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using enum TaskState;

struct Jobs : ::testing::Test, FakeGrid {
  std::vector<std::string> places_of(JobId job) const {
    std::vector<std::string> places;
    for (const Execution& execution : executions(job)) {
      places.push_back(execution.resource);
    }
    return places;
  }
};

TEST_F(Jobs, AJobRunsOnceAndLeavesNothingBehind) {
  star({"a"});
  const JobId job = submit({}, {.takes = 2_s, .input = "hello"});
  run_for(1_s);
  EXPECT_EQ(state(job), running);

  run_for(60_s);
  EXPECT_EQ(state(job), completed);
  EXPECT_EQ(store().output(job), "hello");
  EXPECT_NEAR(task(job).usage.wall.value(), 2, 1e-9);
  EXPECT_THAT(places_of(job), ElementsAre("a"));
  EXPECT_TRUE(store().closed(job));
  EXPECT_EQ(store().open_attempts() + executor("a").held(), 0);
  EXPECT_TRUE(quiet());
}

TEST_F(Jobs, NothingIsSentBeforeItIsDurable) {
  star({"a"});
  store().set_stalled(true);
  const JobId job = submit({}, {.input = "hello"});
  run_for(100_s);
  EXPECT_EQ(line("broker", "a").count<Dispatch>(), 0);
  EXPECT_EQ(line("broker", "a").payload_sent, Bytes{});

  store().set_stalled(false);
  run_for(2_s);
  EXPECT_EQ(state(job), completed);
}

TEST_F(Jobs, TheResourceKeepsAResultUntilTheBrokersCopyIsDurable) {
  star({"a"});
  const JobId job = submit();
  run_for(500_ms);
  store().set_stalled(true);
  run_for(100_s);
  EXPECT_EQ(state(job), completed);
  EXPECT_EQ(executor("a").held(), 1);

  store().set_stalled(false);
  run_for(1_s);
  EXPECT_EQ(executor("a").held(), 0);
}

TEST_F(Jobs, ANonZeroExitIsFinal) {
  star({"a", "b"});
  const JobId job = submit({}, {.endings = {exit_code(3), exit_code(0)}});
  run_for(10_s);
  EXPECT_EQ(state(job), failed);
  EXPECT_EQ(task(job).ending.code, 3);
  EXPECT_EQ(executions(job).size(), 1);
}

TEST_F(Jobs, RetriesGoWhereTheTaskHasNotFailedAndTheLastOneCounts) {
  star({"a", "b"});
  const JobId lucky = submit({.retries = 2}, {.endings = {exit_code(1), exit_code(0)}});
  const JobId doomed = submit({.retries = 2}, {.endings = {exit_code(1), exit_code(2)}});
  run_for(20_s);
  EXPECT_EQ(state(lucky), completed);
  EXPECT_THAT(places_of(lucky), ElementsAre("a", "b"));
  EXPECT_EQ(state(doomed), failed);
  EXPECT_EQ(task(doomed).ending.code, 2);
  EXPECT_THAT(places_of(doomed), ElementsAre("b", "a", ::testing::_));
}

TEST_F(Jobs, FailedLaunchesHaveALimitOfTheirOwn) {
  star({"a"});
  const Ending no_launch{Ending::Kind::launch_failed, 0, "no such folder"};
  const JobId mended =
      submit({.retries = 1}, {.endings = {no_launch, no_launch, exit_code(1), exit_code(0)}});
  const JobId hopeless = submit({.retries = 100}, {.endings = {no_launch}});
  run_for(60_s);
  EXPECT_EQ(state(mended), completed);
  EXPECT_EQ(task(mended).tries.infrastructure_failures, 2);
  EXPECT_EQ(task(mended).tries.failures, 1);
  EXPECT_EQ(state(hopeless), failed);
  EXPECT_EQ(executions(hopeless).size(), 5);
  EXPECT_EQ(task(hopeless).ending.detail, "no such folder");
}

TEST_F(Jobs, FilesThatCannotBeReadOrWrittenFailTheTaskAndSayWhy) {
  star({"a"});
  store().pack_problem = "in.txt is gone";
  const JobId unread = submit();
  run_for(5_s);
  store().pack_problem.clear();
  store().deliver_problem = "the disk is full";
  const JobId unwritten = submit();
  run_for(5_s);
  EXPECT_EQ(state(unread), failed);
  EXPECT_EQ(task(unread).ending.detail, "in.txt is gone");
  EXPECT_TRUE(executions(unread).empty());
  EXPECT_EQ(state(unwritten), failed);
  EXPECT_EQ(task(unwritten).ending.detail, "the disk is full");
}

TEST_F(Jobs, ADependantWaitsForEveryTaskOfEveryJobBeforeIt) {
  star({"a"}, {.cores = 8});
  const JobId array = submit({.tasks = {{1, 10}}}, {.takes = 2_s});
  const JobId quick = submit();
  const JobId last = submit({.after = {array, quick, array}});
  run_for(20_s);
  ASSERT_EQ(executions(last).size(), 1);
  EXPECT_GT(executions(last)[0].started, executions(array).back().ended);

  const JobId latecomer = submit({.after = {last}});
  run_for(2_s);
  EXPECT_EQ(state(latecomer), completed);
}

TEST_F(Jobs, AFailureCancelsTheWholeChainAfterIt) {
  star({"a"});
  const JobId first = submit({.tasks = {{1, 2}}}, {.endings = {exit_code(1), exit_code(0)}});
  const JobId second = submit({.after = {first}});
  const JobId third = submit({.after = {second}});
  run_for(10_s);
  const JobId latecomer = submit({.after = {first}});
  run_for(10_s);
  for (const JobId job : {second, third, latecomer}) {
    EXPECT_EQ(state(job), cancelled);
    EXPECT_TRUE(executions(job).empty());
  }
  EXPECT_THAT(task(third).ending.detail, HasSubstr("job 2 did not succeed"));
}

TEST_F(Jobs, CancellingARangeEndsItsOpenTasksAndNoOthers) {
  star({"a"});
  const JobId job = submit({.tasks = {{1, 6}}}, {.takes = 10_s});
  run_for(15_s);  // The first is done and the second runs.
  EXPECT_EQ(broker().cancel(job, {1, 4}), 3);
  EXPECT_EQ(broker().cancel(job, {1, 4}), 0);
  run_for(30_s);

  std::vector<TaskState> states;
  for (std::uint32_t number = 1; number <= 6; ++number) {
    states.push_back(state(job, number));
  }
  EXPECT_THAT(states,
              ElementsAre(completed, cancelled, cancelled, cancelled, completed, completed));
  EXPECT_EQ(executions(job).size(), 4);
  EXPECT_TRUE(executions(job)[1].stopped);
  EXPECT_FALSE(store().succeeded(job));
  EXPECT_EQ(executor("a").held(), 0);
}

TEST_F(Jobs, ALateJobRunsToItsEndUnlessItExpires) {
  star({"a"}, {.cores = 4});
  const JobId timely = submit({.deadline = 6_s}, {.takes = 5_s});
  const JobId late = submit({.deadline = 2_s}, {.takes = 5_s});
  const JobId given_up = submit({.deadline = 2_s, .expire = 3_s}, {.takes = 5_s});
  const JobId unplaced = submit({.expire = 3_s, .requirements = {.tags = {"gpu"}}});
  run_for(10_s);
  EXPECT_FALSE(task(timely).late);
  EXPECT_EQ(state(late), completed);
  EXPECT_TRUE(task(late).late);
  EXPECT_EQ(state(given_up), expired);
  EXPECT_TRUE(executions(given_up).at(0).stopped);
  EXPECT_EQ(state(unplaced), expired);
}

TEST_F(Jobs, AJobWaitsUntilAResourceThatSuitsItJoins) {
  star({"small"});
  const JobId job = submit({.requirements = {.needs = {.cpus = 4}, .tags = {"avx"}}});
  add_resource("plain", {.cores = 4});
  chain({"broker", "plain"});
  run_for(10_s);
  EXPECT_EQ(state(job), waiting);

  add_resource("big", {.cores = 4, .tags = {"avx"}});
  chain({"broker", "big"});
  run_for(2_s);
  EXPECT_THAT(places_of(job), ElementsAre("big"));
}

TEST_F(Jobs, ADrainedResourceFinishesWhatItHasAndGetsNoMore) {
  star({"a"});
  const JobId before = submit();
  run_for(500_ms);
  broker().set_drained("a", true);
  const JobId after = submit();
  run_for(10_s);
  EXPECT_EQ(state(before), completed);
  EXPECT_EQ(state(after), waiting);

  broker().set_drained("a", false);
  run_for(2_s);
  EXPECT_EQ(state(after), completed);
}

std::vector<std::uint32_t> numbers_in(const std::vector<TaskRange>& ranges) {
  std::vector<std::uint32_t> numbers;
  for (const TaskRange range : ranges) {
    for (std::uint32_t number = range.first; number <= range.last; ++number) {
      numbers.push_back(number);
    }
  }
  return numbers;
}

TEST(TaskSet, AgreesWithAPlainSet) {
  const std::vector<TaskRange> ranges{{0, 19}, {25, 25}, {30, 59}};
  Random random{1};
  for (int round = 0; round < 50; ++round) {
    TaskSet tasks{ranges};
    std::vector<std::uint32_t> plain = numbers_in(ranges);
    while (!plain.empty()) {
      ASSERT_EQ(tasks.take_first(), plain.front());
      plain.erase(plain.begin());
      const auto first = static_cast<std::uint32_t>(random.below(60));
      const TaskRange range{first, first + static_cast<std::uint32_t>(random.below(12))};
      const auto from = std::ranges::lower_bound(plain, range.first);
      const auto to = std::ranges::upper_bound(plain, range.last);
      ASSERT_EQ(numbers_in(tasks.take(range)), std::vector(from, to));
      plain.erase(from, to);
      ASSERT_EQ(numbers_in(tasks.ranges()), plain);
      ASSERT_EQ(tasks.size(), plain.size());
    }
  }
}

TEST(TaskSet, HoldsEveryNumberThereIs) {
  TaskSet tasks{{&all_tasks, 1}};
  tasks.take({1, all_tasks.last - 1});
  EXPECT_EQ(tasks.take_first(), 0);
  EXPECT_EQ(tasks.take_first(), all_tasks.last);
  EXPECT_TRUE(tasks.empty());
}

}  // namespace
}  // namespace gridq::testing
