// Several users at one broker: fair share, caps, priorities, limits, holds and edits.
#include <gmock/gmock.h>

#include "broker/holds.hpp"
#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::ElementsAre;

struct SharedQueue : ::testing::Test, FakeGrid {
  SharedQueue() { settings.policy = {}; }

  static JobTerms array_of(const std::string& user, std::uint32_t tasks, const Needs& needs = {}) {
    return {.name = user, .requirements = {needs}, .tasks = {{1, tasks}}, .user = user};
  }

  void change(JobId job, const std::function<void(JobTerms&)>& edit) {
    JobTerms terms = broker().open_job(job)->view.terms;
    edit(terms);
    store().revise(job, terms);
    broker().revise(job, terms);
  }

  void hold(JobId job, TaskRange tasks, bool held = true) {
    change(job, [&](JobTerms& terms) { set_held(terms, tasks, held); });
  }

  double starts_since(JobId job, Time since) const {
    return static_cast<double>(std::ranges::count_if(
        executions(job), [&](const Execution& run) { return run.started >= since; }));
  }

  /// The most cpus that the jobs ever had at once.
  std::uint32_t peak_of(const std::set<JobId>& jobs) const {
    std::uint32_t peak = 0;
    for (const Execution& latest : executions()) {
      std::uint32_t cpus = 0;
      for (const Execution& run : executions()) {
        cpus += jobs.contains(run.task.job) && run.runs_at(latest.started) ? run.needs.cpus : 0;
      }
      peak = std::max(peak, cpus);
    }
    return peak;
  }

  std::vector<JobId> order_of_starts() const {
    std::vector<JobId> jobs;
    for (const Execution& run : executions()) {
      jobs.push_back(run.task.job);
    }
    return jobs;
  }
};

TEST_F(SharedQueue, AFloodOfSingleJobsKeepsAnotherUserWaitingForOneRoundAtMost) {
  star({"a"}, {.cores = 8});
  for (int i = 0; i < 200; ++i) {
    submit(array_of("ann", 1), {.takes = 5_s});
  }
  run_for(12_s);
  const JobId few = submit(array_of("bob", 8), {.takes = 5_s});
  run_for(10_s);
  EXPECT_TRUE(store().closed(few));
}

TEST_F(SharedQueue, WithoutFairShareTheFloodGoesFirst) {
  settings.policy.fair_share = false;
  star({"a"}, {.cores = 8});
  for (int i = 0; i < 200; ++i) {
    submit(array_of("ann", 1), {.takes = 5_s});
  }
  run_for(12_s);
  const JobId few = submit(array_of("bob", 8), {.takes = 5_s});
  run_for(30_s);
  EXPECT_THAT(executions(few), ::testing::IsEmpty());
}

TEST_F(SharedQueue, SharesHoldWithinSecondsAndAnIdleOneIsLent) {
  settings.people.users["ann"].share = 3;
  settings.people.users["idle"].share = 100;
  star({"a"}, {.cores = 4});
  const JobId ann = submit(array_of("ann", 500));
  const JobId bob = submit(array_of("bob", 500));
  run_for(40_s);
  const double all = starts_since(ann, {}) + starts_since(bob, {});
  EXPECT_GT(all, 150);
  EXPECT_NEAR(starts_since(ann, {}) / all, 0.75, 0.05);
}

TEST_F(SharedQueue, AUserOfGpusIsChargedForThoseAndNotForItsFewCores) {
  star({"a"}, {.cores = 4, .gpus = 2});
  const JobId gpus = submit(array_of("ann", 500, {.gpus = 1}));
  const JobId cores = submit(array_of("bob", 500));
  run_for(60_s);
  // A task has half of the GPUs, or a quarter of the cores.
  EXPECT_NEAR(starts_since(cores, {}) / starts_since(gpus, {}), 2, 0.2);
}

TEST_F(SharedQueue, ADeadlineBorrowsFromOthersButNotForGood) {
  probe_busy = false;
  star({"a"});
  const JobId bulk = submit(array_of("bob", 1000), {.takes = Duration{600}});
  JobTerms pressing = array_of("ann", 1);
  pressing.deadline = Duration{700};
  std::vector<JobId> jobs;
  for (int i = 0; i < 144; ++i) {
    jobs.push_back(submit(pressing, {.takes = Duration{600}}));
    run_for(Duration{601});
  }
  EXPECT_FALSE(task(jobs[8], 1).late);
  EXPECT_EQ(state(jobs[8], 1), TaskState::completed);
  EXPECT_GT(starts_since(bulk, {}), 144 / 4);
}

TEST_F(SharedQueue, ALongArrayThatIsDueLetsAFewJobsPassButNoFlood) {
  star({"a"}, {.cores = 4});
  JobTerms pressing = array_of("ann", 200);
  pressing.deadline = Duration{280};
  const JobId array = submit(pressing, {.takes = 5_s});
  run_for(22_s);
  const JobId few = submit(array_of("bob", 4), {.takes = 5_s});
  run_for(10_s);
  EXPECT_TRUE(store().closed(few));
  submit(array_of("cat", 500), {.takes = 5_s});
  run_for(Duration{248});
  EXPECT_TRUE(store().closed(array));
}

TEST_F(SharedQueue, ACapHoldsAcrossARestartAndItsUsersWideJobIsNotPassedForEver) {
  settings.people.users["ann"].max_cpus = 3;
  star({"a"}, {.cores = 8});
  const JobId narrow = submit(array_of("ann", 60), {.takes = 2_s});
  run_for(500_ms);
  crash("broker");
  restart("broker");
  const JobId wide = submit(array_of("ann", 1, {.cpus = 3}));
  const JobId other = submit(array_of("bob", 5));
  run_for(15_s);
  EXPECT_EQ(peak_of({narrow, wide}), 3);
  EXPECT_EQ(peak_of({other}), 5);
  EXPECT_TRUE(store().closed(wide));
}

TEST_F(SharedQueue, ACapOnGpusLeavesItsUsersOtherJobsAlone) {
  settings.people.users["ann"].max_gpus = 1;
  star({"a"}, {.cores = 4, .gpus = 4});
  const JobId gpus = submit(array_of("ann", 4, {.gpus = 1}));
  const JobId plain = submit(array_of("ann", 30));
  run_for(20_s);
  EXPECT_EQ(peak_of({gpus}), 1);
  EXPECT_EQ(starts_since(plain, {}), 30);
  EXPECT_LT(executions(plain).at(0).started, executions(gpus).at(0).ended);
}

TEST_F(SharedQueue, PriorityOrdersAUsersJobsWhateverTheirSizesAndNeeds) {
  star({"a"}, {.memory = Bytes{1000}});
  broker().pause_starts(true);
  const JobId low = submit({.user = "ann", .priority = -1});
  const JobId usual = submit({.deadline = Duration{3600}, .user = "ann"});
  JobTerms large = array_of("ann", 2, {.memory = Bytes{900}});
  large.priority = 5;
  const JobId high = submit(large);
  run_for(1_s);
  EXPECT_THAT(executions(), ::testing::IsEmpty());
  broker().pause_starts(false);
  run_for(10_s);
  EXPECT_THAT(order_of_starts(), ElementsAre(high, high, usual, low));
}

TEST_F(SharedQueue, PriorityGainsNothingOverOtherUsersButTheFrontDoes) {
  star({"a"}, {.cores = 2});
  JobTerms pushy = array_of("ann", 500);
  pushy.priority = 1000;
  const JobId ann = submit(pushy);
  const JobId bob = submit(array_of("bob", 500));
  run_for(30_s);
  EXPECT_NEAR(starts_since(ann, {}), starts_since(bob, {}), 4);

  change(ann, [](JobTerms& terms) { terms.front = true; });
  const Time since = now() + 100_ms;
  run_for(10_s);
  EXPECT_EQ(starts_since(bob, since), 0);
}

TEST_F(SharedQueue, AnArrayKeepsToItsLimitWhichAnEditChanges) {
  star({"a", "b"}, {.cores = 4});
  JobTerms terms = array_of("ann", 30);
  terms.max_running = 2;
  const JobId job = submit(terms);
  run_for(4500_ms);
  EXPECT_EQ(peak_of({job}), 2);
  EXPECT_EQ(starts_since(job, {}), 10);
  change(job, [](JobTerms& edited) { edited.max_running = 5; });
  run_for(10_s);
  EXPECT_EQ(peak_of({job}), 5);
  EXPECT_TRUE(store().closed(job));
}

TEST_F(SharedQueue, HeldTasksWaitThroughARestartWhileTheRestRun) {
  star({"a"});
  const JobId job = submit(array_of("ann", 6));
  hold(job, {2, 5});
  hold(job, {4, 4}, false);
  run_for(500_ms);
  crash("broker");
  restart("broker");
  run_for(60_s);
  std::vector<std::uint32_t> ran;
  for (const Execution& run : executions(job)) {
    ran.push_back(run.task.task);
  }
  EXPECT_THAT(ran, ::testing::UnorderedElementsAre(1, 4, 6));
  hold(job, all_tasks, false);
  run_for(5_s);
  EXPECT_TRUE(store().closed(job));
}

TEST_F(SharedQueue, AHoldTakesBackWhatWasSentAheadOrIsStillOnItsWay) {
  settings.policy.placement = "round-robin";
  star({"a"});
  const JobId sent = submit(array_of("ann", 3));
  const JobId travelling = submit({}, {.input = noise(900'000)});
  run_for(300_ms);
  hold(sent, all_tasks);
  hold(travelling, all_tasks);
  run_for(60_s);
  EXPECT_THAT(order_of_starts(), ElementsAre(sent));
  EXPECT_EQ(state(sent, 1), TaskState::completed);
}

TEST_F(SharedQueue, AJobStartsAtItsEarliestStartAndNoSooner) {
  star({"a"});
  const Time submitted = now();
  const JobId job = submit({.not_before = 30_s});
  run_for(10_s);
  crash("broker");
  restart("broker");
  run_for(30_s);
  EXPECT_NEAR((executions(job).at(0).started - submitted).value(), 30, 0.1);
}

TEST_F(SharedQueue, AnEditedDeadlineOvertakesAndIsTheOneThatIsJudged) {
  star({"a"});
  const JobId first = submit({.deadline = 60_s}, {.takes = 50_s});
  const JobId second = submit({}, {.takes = 20_s});
  run_for(1_s);
  change(first, [](JobTerms& terms) { terms.deadline = Duration{3600}; });
  change(second, [](JobTerms& terms) { terms.deadline = 30_s; });
  run_for(100_s);
  EXPECT_EQ(executions(first).at(0).pauses.size(), 1);
  EXPECT_FALSE(task(first).late);
  EXPECT_FALSE(task(second).late);
}

TEST_F(SharedQueue, NewNeedsAreForTheTasksThatHaveYetToStart) {
  star({"a"}, {.cores = 2});
  const JobId job = submit(array_of("ann", 4));
  run_for(500_ms);
  change(job, [](JobTerms& terms) { terms.requirements.needs.cpus = 2; });
  run_for(10_s);
  std::vector<std::uint32_t> widths;
  for (const Execution& run : executions(job)) {
    widths.push_back(run.needs.cpus);
  }
  EXPECT_THAT(widths, ElementsAre(1, 1, 2, 2));
  EXPECT_EQ(broker().shares().accounts().at("ann").cpus, 0);
}

}  // namespace
}  // namespace gridq::testing
