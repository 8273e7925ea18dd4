// Dependencies by task, deadlines that are passed back, and restarts.
#include <gmock/gmock.h>

#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::ElementsAre;

struct Depending : ::testing::Test, FakeGrid {
  Depending() { settings.policy = {}; }

  void teach(const std::string& name, Duration takes) {
    for (int i = 0; i < 3; ++i) {
      submit({.name = name}, {.takes = takes});
      run_for(takes + 1_s);
    }
  }

  Time needed_by(JobId job) { return broker().open_job(job)->view.needed_by; }

  static JobTerms taking(std::uint64_t memory, JobTerms terms = {}) {
    terms.requirements.needs.memory = Bytes{memory};
    return terms;
  }
};

TEST(TaskSets, AddedRangesJoinTheirNeighbours) {
  TaskSet tasks;
  for (const TaskRange range : {TaskRange{5, 6}, {0, 1}, {9, all_tasks.last}, {2, 4}}) {
    tasks.add(range);
  }
  EXPECT_THAT(tasks.ranges(), ElementsAre(TaskRange{0, 6}, TaskRange{9, all_tasks.last}));
  EXPECT_THAT(tasks.within({6, 9}), ElementsAre(TaskRange{6, 6}, TaskRange{9, 9}));
  EXPECT_EQ(tasks.size(), all_tasks.size() - 2);
}

TEST_F(Depending, ATaskWaitsForItsOwnOfEveryEarlierJobAndAFailureRunsDownItsLineAlone) {
  star({"a"}, {.cores = 8});
  const JobId quick = submit({.tasks = {{1, 3}}});
  const JobId slow = submit({.tasks = {{1, 3}}}, {.takes = 10_s});
  const JobId both = submit({.tasks = {{1, 3}}, .after_each = {quick, slow}});
  const JobId last = submit({.tasks = {{1, 3}}, .after_each = {both}});
  const JobId tidy = submit({.after_any = {last}});
  run_for(5_s);
  EXPECT_TRUE(executions(both).empty());
  broker().cancel(slow, {2, 2});
  run_for(1_s);
  EXPECT_EQ(task(last, 2).cancelled_for, both);

  crash("broker");
  restart("broker");
  run_for(20_s);
  EXPECT_EQ(state(last, 1), TaskState::completed);
  EXPECT_EQ(state(last, 3), TaskState::completed);
  EXPECT_EQ(executions(last).size(), 2);
  EXPECT_EQ(state(tidy), TaskState::completed);
  EXPECT_GE(executions(tidy).at(0).started, executions(last).at(1).ended);
}

TEST_F(Depending, ADeadlineIsPassedBackLessTheWorkAfterItAndGoesWithItsJob) {
  star({"a"}, {.cores = 2});
  teach("part", 10_s);
  teach("merge", 5_s);
  const Time start = now();
  const JobId first = submit({.name = "first"}, {.takes = 50_s});
  const JobId parts = submit({.name = "part", .tasks = {{1, 6}}, .after = {first}});
  const JobId merge = submit({.name = "merge", .deadline = 100_s, .after = {parts}});
  EXPECT_NEAR((needed_by(parts) - start).value(), 100 - 5, 0.2);
  EXPECT_NEAR((needed_by(first) - start).value(), 100 - 5 - 3 * 10, 0.2);

  broker().cancel(merge, all_tasks);
  run_for(1_s);
  EXPECT_EQ(needed_by(first), never);
}

TEST_F(Depending, APausedJobResumesWhenAPressingOneComesToWaitForItAndIsNotLateItself) {
  star({"a"});
  const JobId first = submit({}, {.takes = 20_s});
  run_for(1_s);
  submit({.deadline = Duration{300}}, {.takes = 200_s});
  run_for(60_s);
  ASSERT_TRUE(executions(first).at(0).suspended);

  const JobId second = submit({.deadline = 40_s, .after = {first}});
  run_for(40_s);
  EXPECT_EQ(state(second), TaskState::completed);
  EXPECT_FALSE(task(second).late);
  EXPECT_FALSE(task(first).late);
}

TEST_F(Depending, TheRestartableJobThatHasDoneLeastMakesRoomAndUsesUpNoRetry) {
  star({"a"}, {.cores = 4, .memory = Bytes{90}});
  const Script hour{.takes = Duration{3600}};
  const JobId older = submit(taking(30, {.restartable = true}), hour);
  run_for(100_s);
  const JobId younger = submit(taking(30, {.restartable = true}), hour);
  run_for(100_s);
  const JobId firm = submit(taking(30), hour);
  run_for(100_s);
  const JobId urgent = submit(taking(30, {.deadline = 20_s}), {.takes = 5_s});
  run_for(Duration{4000});

  EXPECT_FALSE(task(urgent).late);
  EXPECT_EQ(executions(older).size(), 1);
  EXPECT_EQ(executions(firm).size(), 1);
  EXPECT_EQ(state(younger), TaskState::completed);
  EXPECT_THAT(task(younger).tries, ::testing::FieldsAre(2, 2, 0, 0, 1, Bytes{}, 0, 0));
}

TEST_F(Depending, NothingIsRestartedInVainOrForEver) {
  star({"a"}, {.cores = 4, .memory = Bytes{100}});
  submit(taking(50), {.takes = Duration{5000}});
  const JobId bulk = submit(taking(50, {.restartable = true}), {.takes = Duration{1000}});
  run_for(100_s);
  const JobId too_large = submit(taking(60, {.deadline = 20_s}));
  run_for(100_s);
  EXPECT_EQ(executions(bulk).size(), 1);
  broker().cancel(too_large, all_tasks);

  for (int i = 0; i < 30; ++i) {
    submit(taking(50, {.deadline = 20_s}));
    run_for(100_s);
  }
  EXPECT_EQ(state(bulk), TaskState::completed);
  EXPECT_EQ(task(bulk).tries.restarts, 10);
}

TEST_F(Depending, SharesFillOneGpuBeforeTheNextAndNeverOverfillIt) {
  star({"a"}, {.cores = 8, .gpus = 2});
  const auto share = [&](std::uint16_t parts) {
    const JobId job =
        submit({.requirements = {.needs = {.gpus = 1, .gpu_share = parts}}}, {.takes = 10_s});
    run_for(100_ms);
    return job;
  };
  const std::array jobs{share(600), share(600), share(400), share(500)};
  EXPECT_THAT(executions(jobs[0]).at(0).gpus, ElementsAre(0));
  EXPECT_THAT(executions(jobs[1]).at(0).gpus, ElementsAre(1));
  EXPECT_THAT(executions(jobs[2]).at(0).gpus, ElementsAre(0));
  EXPECT_TRUE(executions(jobs[3]).empty());
  run_for(30_s);
  EXPECT_EQ(state(jobs[3]), TaskState::completed);
}

TEST(Whereabouts, AResourceIsChargedOnlyForWhatItLacksOfAFolder) {
  const ResourceView near{
      .capacity = {.cache = Bytes{30'000'000}}, .rate = Bandwidth{1e6}, .id = AgentId{1}};
  const ResourceView far{.rate = Bandwidth{1e6}, .id = AgentId{2}};
  constexpr std::uint64_t folder = 9;
  const JobView job{.terms = {.input_size = Bytes{50'000'000}}, .input_keys = {folder}};
  Whereabouts whereabouts;
  EXPECT_FALSE(whereabouts.time_to_send(job, near));
  for (const std::uint64_t file : {1U, 1U, 2U, 3U, 4U}) {
    whereabouts.add(near, {{file, folder}, Bytes{10'000'000}});
  }
  EXPECT_EQ(whereabouts.time_to_send(job, near), Bytes{20'000'000} / near.rate);
  EXPECT_EQ(whereabouts.time_to_send(job, far), Bytes{50'000'000} / far.rate);
}

}  // namespace
}  // namespace gridq::testing
