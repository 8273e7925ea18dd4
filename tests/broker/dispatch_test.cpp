// Which task gets the cores, under the default policy.
#include <gmock/gmock.h>

#include <cmath>

#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {
namespace {

constexpr Duration an_hour{3600};

struct Dispatching : ::testing::Test, FakeGrid {
  Dispatching() { settings.policy = {}; }

  /// Runs the program a few times, so that its length is known.
  void teach(const std::string& name, const Script& script) {
    for (int i = 0; i < 3; ++i) {
      submit({.name = name}, script);
      run_for(script.takes + 1_s);
    }
  }

  /// Submits such a job again and again.
  void stream(const JobTerms& terms, Duration takes, Duration every, Duration lasting) {
    for (const Time end = now() + lasting; now() < end; run_for(every)) {
      submit(terms, {.takes = takes});
    }
  }

  bool has_started(JobId job) const { return !executions(job).empty(); }
  bool is_paused(JobId job) const { return executions(job).at(0).suspended; }
  bool was_in_time(JobId job, std::uint32_t number = 0) const {
    return state(job, number) == TaskState::completed && !task(job, number).late;
  }
};

TEST_F(Dispatching, AnEarlierDeadlineOvertakesTheLatestOneWhichResumesAfterwards) {
  star({"a"}, {.cores = 2});
  const JobId sooner = submit({.deadline = an_hour}, {.takes = 20_s});
  const JobId later = submit({.deadline = an_hour * 2}, {.takes = 20_s});
  run_for(1_s);
  const JobId urgent = submit({.deadline = 5_s}, {.takes = 2_s});
  run_for(100_ms);
  EXPECT_TRUE(has_started(urgent));
  EXPECT_FALSE(is_paused(sooner));
  EXPECT_TRUE(is_paused(later));
  EXPECT_EQ(broker().attempts().all().at({later}).placed.paused_for, urgent);

  run_for(30_s);
  EXPECT_NEAR(task(later).usage.paused.value(), 2, 1e-6);
  EXPECT_NEAR(task(later).usage.wall.value(), 20, 1e-6);
  EXPECT_NEAR(task(later).usage.service.value(), 20, 1e-6);
}

TEST_F(Dispatching, ClassesShareOneSetOfCores) {
  settings.classes = Classes{{{.name = "a"}, {.name = "b"}}};
  star({"a"}, {.cores = 2});
  submit({.job_class = ClassId{0}, .tasks = {{1, 4}}}, {.takes = 5_s});
  submit({.job_class = ClassId{1}, .tasks = {{1, 4}}}, {.takes = 5_s});
  run_for(1_s);
  EXPECT_EQ(executions().size(), 2);
}

TEST_F(Dispatching, AJobThatOptedOutIsNotPaused) {
  star({"a"});
  submit({.no_pause = true}, {.takes = 10_s});
  run_for(1_s);
  const JobId urgent = submit({.deadline = 5_s});
  run_for(8_s);
  EXPECT_FALSE(has_started(urgent));
}

TEST_F(Dispatching, NoJobOvertakesIntoMemoryThatIsDeclaredUsualOrSeenToBeInUse) {
  star({"a"}, {.memory = Bytes{100}});
  const Script hungry{.takes = 5_s, .uses = Bytes{60}};
  teach("known", hungry);
  for (const JobTerms& first : {JobTerms{.requirements = {{.memory = Bytes{60}}}},
                                JobTerms{.name = "known"}, JobTerms{.name = "new"}}) {
    const JobId running = submit(first, hungry);
    run_for(1_s);
    const JobId urgent = submit({.name = "known", .deadline = 20_s}, hungry);
    run_for(20_s);
    EXPECT_GE(executions(urgent).at(0).started, executions(running).at(0).ended) << first.name;
  }
}

TEST_F(Dispatching, OnlySoManyJobsArePausedOnACore) {
  star({"a"});
  for (int i = 20; i > 0; --i) {
    submit({.deadline = Duration{std::exp2(i) * 100}}, {.takes = 50_s});
    run_for(100_ms);
  }
  EXPECT_EQ(executions().size(), 8);
}

TEST_F(Dispatching, AShortJobOvertakesALongOneButNotOneOfItsOwnLength) {
  star({"a"});
  teach("short", {.takes = 1_s});
  teach("long", {.takes = 100_s});
  submit({.name = "long"}, {.takes = 100_s});
  run_for(60_s);
  const JobId alike = submit({.name = "long"}, {.takes = 100_s});
  const JobId quick = submit({.name = "short"});
  run_for(2_s);
  EXPECT_FALSE(has_started(alike));
  EXPECT_EQ(state(quick), TaskState::completed);
}

TEST_F(Dispatching, AFarDeadlineBuysNoPlace) {
  star({"a"});
  submit({.name = "job"});
  const JobId plain = submit({.name = "job"});
  const JobId far = submit({.name = "job", .deadline = an_hour * 24});
  run_for(10_s);
  EXPECT_LT(executions(plain).at(0).started, executions(far).at(0).started);
}

TEST_F(Dispatching, ALateJobStaysAheadOfWorkWithTimeToSpareAndBehindWorkWithout) {
  star({"a"});
  const JobId relaxed = submit({.deadline = an_hour * 12}, {.takes = an_hour});
  run_for(1_s);
  const JobId late = submit({.deadline = 1_s}, {.takes = 500_s});
  run_for(100_s);
  EXPECT_TRUE(is_paused(relaxed));
  EXPECT_FALSE(is_paused(late));

  const JobId pressed = submit({.deadline = 60_s}, {.takes = 45_s});
  run_for(60_s);
  EXPECT_TRUE(was_in_time(pressed));
}

TEST_F(Dispatching, AJobThatNeedsMostOfItsTimeIsNotHeldUpByShortOnes) {
  star({"a"});
  teach("short", {.takes = 1_s});
  const JobId tight = submit({.name = "new", .deadline = 1200_s}, {.takes = 1000_s});
  stream({.name = "short"}, 1_s, 2_s, 1200_s);
  EXPECT_TRUE(was_in_time(tight));
}

TEST_F(Dispatching, NorIsAnArray) {
  star({"a"}, {.cores = 2});
  teach("short", {.takes = 500_ms});
  const JobId array =
      submit({.name = "task", .deadline = 300_s, .tasks = {{1, 250}}}, {.takes = 2_s});
  stream({.name = "short"}, 500_ms, 500_ms, 300_s);
  EXPECT_TRUE(was_in_time(array, 250));
}

TEST_F(Dispatching, RoomIsKeptForAJobThatNeedsAllTheGpusAndShortJobsFillTheGap) {
  star({"a"}, {.cores = 4, .gpus = 2});
  teach("long", {.takes = 100_s});
  teach("wide", {.takes = 1_s});
  teach("short", {.takes = 5_s});
  const Requirements one_gpu{{.gpus = 1}};
  const JobId holder = submit({.name = "long", .requirements = one_gpu}, {.takes = 100_s});
  run_for(1_s);
  const JobId wide = submit({.name = "wide", .requirements = {{.gpus = 2}}});
  const JobId delaying = submit({.name = "long", .requirements = one_gpu}, {.takes = 100_s});
  const JobId filling = submit({.name = "short", .requirements = one_gpu}, {.takes = 5_s});
  run_for(10_s);
  EXPECT_EQ(broker().dispatcher().kept_for(wide)->name, "a");
  EXPECT_EQ(state(filling), TaskState::completed);
  EXPECT_FALSE(has_started(delaying));

  run_for(100_s);
  EXPECT_LT(executions(wide).at(0).started, executions(holder).at(0).ended + 1_s);
}

TEST_F(Dispatching, ALongJobGetsItsTurnAmongEndlessShortOnes) {
  star({"a"});
  teach("short", {.takes = 1_s});
  teach("long", {.takes = 20_s});
  stream({.name = "short"}, 1_s, 900_ms, 10_s);
  const JobId patient = submit({.name = "long"}, {.takes = 20_s});
  stream({.name = "short"}, 1_s, 900_ms, 400_s);
  EXPECT_EQ(state(patient), TaskState::completed);
}

TEST_F(Dispatching, AGpuJobGoesWhereAGpuIsFreeWhateverItsClass) {
  settings.classes = Classes{{{.name = "a"}, {.name = "b"}}};
  star({"a", "b"}, {.cores = 8, .gpus = 1});
  for (std::uint8_t round = 0; round < 10; ++round) {
    const JobId first = submit({.job_class = ClassId{0}, .requirements = {{.gpus = 1}}});
    const JobId second = submit({.job_class = ClassId{1}, .requirements = {{.gpus = 1}}});
    run_for(5_s);
    EXPECT_NE(executions(first).at(0).resource, executions(second).at(0).resource);
  }
}

TEST_F(Dispatching, TasksThatWentAheadAreTakenBackForAResourceThatComesFree) {
  star({"a", "b"});
  broker().set_drained("b", true);
  teach("job", {.takes = 1_ms});
  const JobId array = submit({.name = "job", .tasks = {{1, 2}}}, {.takes = 100_s});
  run_for(10_s);
  ASSERT_EQ(executor("a").held(), 2);
  broker().set_drained("b", false);
  run_for(1_s);
  ASSERT_EQ(executions(array).size(), 2);
  EXPECT_EQ(executions(array)[1].resource, "b");
  EXPECT_EQ(task(array, 2).tries.infrastructure_failures, 0);
}

TEST_F(Dispatching, AJobThatWaitsForAnotherLendsItItsCoresBeforeItsOwnArray) {
  for (const char* const sharing : {"smart", "static"}) {
    FakeGrid grid;
    grid.settings.policy = {.sharing = sharing};
    grid.star({"a"});
    const JobId outer = grid.submit({.tasks = {{1, 3}}}, {.takes = 100_s});
    grid.run_for(1_s);
    const JobId inner = grid.submit({.name = "inner"});
    const Ticket lender = grid.broker().attempts().all().at({outer, 1}).ticket();
    ASSERT_TRUE(grid.broker().lend(lender, inner));
    grid.run_for(500_ms);
    EXPECT_EQ(grid.state(inner), TaskState::running) << sharing;
    EXPECT_EQ(grid.executions(outer).size(), 1) << sharing;
  }
}

TEST_F(Dispatching, LentCoresAreTakenBackFromWhoeverHasThemByThen) {
  star({"a"});
  const JobId outer = submit({.deadline = 110_s}, {.takes = 100_s});
  run_for(1_s);
  const JobId inner = submit();
  const JobId other = submit({}, {.takes = 100_s});
  const Ticket lender = broker().attempts().all().at({outer}).ticket();
  broker().lend(lender, inner);
  run_for(5_s);
  EXPECT_FALSE(is_paused(other));
  broker().end_loan(lender);
  run_for(1_s);
  EXPECT_TRUE(is_paused(other));
}

TEST_F(Dispatching, ABrokerThatRestartsStillCountsTheMemoryOfItsTasks) {
  star({"a"}, {.cores = 2, .memory = Bytes{100}});
  const JobTerms large{.requirements = {{.memory = Bytes{60}}}};
  submit(large, {.takes = 100_s});
  run_for(1_s);
  crash("broker");
  restart("broker");
  submit(large);
  run_for(1_s);
  EXPECT_EQ(executor("a").held(), 1);
}

TEST_F(Dispatching, ABrokerThatRestartsLearnsWhoIsPaused) {
  star({"a"});
  const JobId bulk = submit({}, {.takes = 100_s});
  run_for(1_s);
  submit({.deadline = 60_s}, {.takes = 30_s});
  run_for(1_s);
  crash("broker");
  restart("broker");
  run_for(1_s);
  EXPECT_EQ(broker().attempts().all().at({bulk}).placed.state, Assignment::State::paused);
}

}  // namespace
}  // namespace gridq::testing
