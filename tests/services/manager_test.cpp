#include <gmock/gmock.h>

#include "tests/services/service_grid.hpp"
#include "tests/support/input_errors.hpp"

namespace gridq::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using Action = AdjustService::Action;
using Effect = ServicesApplied::Effect;

TEST(Manager, ApplyingTellsWhatChangedAndTouchesNothingElse) {
  ServiceGrid grid{{"a", "b"}};
  grid.scripts["web"] = {.takes = 40_s};
  EXPECT_THAT(grid.apply({service("web", 2)}), ElementsAre(Effect::created));
  grid.run_for(5_s);
  EXPECT_THAT(grid.places("web"), ElementsAre("a", "b"));
  EXPECT_THAT(grid.apply({service("web", 2)}), ElementsAre(Effect::unchanged));
  EXPECT_THAT(grid.apply({service("web", 3)}), ElementsAre(Effect::scaled));
  grid.run_for(5_s);
  EXPECT_THAT(grid.runs("web"), SizeIs(3));

  grid.services().adjust({"web", Action::scale, 1});
  grid.run_for(1_s);
  EXPECT_THAT(grid.places("web"), SizeIs(1));
  EXPECT_EQ(grid.runs("web", 1).at(0).ended, never);
  grid.services().adjust({"web", Action::remove});
  grid.run_for(1_s);
  EXPECT_THAT(grid.places("web"), IsEmpty());
  grid.run_for(60_s);
  EXPECT_TRUE(grid.quiet());
}

TEST(Manager, ARefusedRequestChangesNothing) {
  ServiceGrid grid{{"a"}};
  const auto refusal = [&](const ServiceSpec& bad) {
    return refusal_of([&] { grid.apply({service("good", 1), bad}); });
  };
  EXPECT_THAT(refusal(service("a b", 1)), HasSubstr("cannot name a service"));
  EXPECT_THAT(refusal(service("good", 1)), HasSubstr("declared twice"));
  EXPECT_THAT(refusal(service("idle", 1, 0)), HasSubstr("must reserve some CPU"));
  EXPECT_THAT(refusal(service("many", 10'000)), HasSubstr("makes 2 with 10001"));
  grid.rescheduling.policy = "learned";
  grid.rescheduling.model = "nonsense";
  EXPECT_THAT(refusal(service("fine", 1)), HasSubstr("a model starts with"));
  EXPECT_THAT(grid.services().manager().services(), IsEmpty());
}

TEST(Manager, TheWaitBeforeARestartDoublesUpToFiveMinutes) {
  ServiceGrid grid{{"a"}};
  grid.scripts["flaky"] = {.takes = 1_s, .endings = {exit_code(3)}};
  grid.apply({service("flaky", 1)});
  grid.run_for(1200_s);
  const std::vector<Execution> runs = grid.runs("flaky");
  std::vector<long> waits;
  for (std::size_t i = 1; i < runs.size(); ++i) {
    waits.push_back(std::lround((runs[i].started - runs[i - 1].ended).value()));
  }
  EXPECT_THAT(waits, ElementsAre(1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300));
  const ReplicaStatus status = grid.status("flaky").runs.at(0);
  EXPECT_EQ(status.state, "backoff");
  EXPECT_EQ(status.restarts, 12);
  EXPECT_THAT(status.remark, HasSubstr("exit code 3"));
}

TEST(Manager, ARunThatLastedIsRestartedQuicklyAndInPlace) {
  ServiceGrid grid{{"a", "b"}};
  grid.scripts["daily"] = {.takes = 301_s};
  grid.apply({service("daily", 1)});
  grid.run_for(908_s);
  const std::vector<Execution> runs = grid.runs("daily");
  ASSERT_THAT(runs, SizeIs(4));
  EXPECT_EQ(runs[3].resource, runs[0].resource);
}

TEST(Manager, AFailedLaunchIsTriedOnAnotherResource) {
  ServiceGrid grid{{"a", "b"}};
  grid.scripts["web"] = {.takes = 1_ms, .endings = {{Ending::Kind::launch_failed}}};
  grid.apply({service("web", 1)});
  grid.run_for(2_s);
  const std::vector<Execution> runs = grid.runs("web");
  ASSERT_THAT(runs, SizeIs(2));
  EXPECT_NE(runs[0].resource, runs[1].resource);
}

TEST(Manager, AReplicaIsReplacedAfterALeaseAndItsDoubleEndedOnReturn) {
  ServiceGrid grid{{"a"}};
  grid.apply({service("web", 1)});
  grid.join("b");
  grid.run_for(5_s);
  grid.cut("broker", "a");
  grid.run_for(25_s);
  EXPECT_THAT(grid.places("web"), ElementsAre("a"));
  grid.run_for(15_s);
  EXPECT_THAT(grid.places("web"), ElementsAre("a", "b"));
  grid.mend("broker", "a");
  grid.run_for(1_s);
  EXPECT_THAT(grid.places("web"), ElementsAre("b"));
}

TEST(Manager, AReplicaWithoutRoomSaysWhyAndStartsOnceThereIsSome) {
  ServiceGrid grid{{"a"}};
  grid.apply({service("db", 2, 0.25, {{"db", 1}})});
  grid.run_for(5_s);
  EXPECT_EQ(grid.status("db").runs.at(1).state, "pending");
  EXPECT_EQ(grid.status("db").runs.at(1).remark, "a is at an affinity limit");
  grid.join("b");
  grid.run_for(2_s);
  EXPECT_THAT(grid.places("db"), ElementsAre("a", "b"));
}

TEST(Manager, ADrainedResourceGivesUpItsReplicasWithoutAGap) {
  ServiceGrid grid{{"a"}};
  grid.apply({service("web", 1)});
  grid.join("b");
  const Time since = grid.now();
  grid.broker().set_drained("a", true);
  grid.run_for(10_s);
  EXPECT_THAT(grid.places("web"), ElementsAre("b"));
  EXPECT_EQ(grid.fewest_since(since, "web", 1), 1);
}

TEST(Manager, AnUpdateReplacesOneReplicaAtATimeWithoutAGap) {
  ServiceGrid grid{{"a", "b"}};
  grid.apply({service("web", 2)});
  grid.run_for(5_s);
  const Time since = grid.now();
  EXPECT_THAT(grid.apply({service("web", 2, 0.5)}), ElementsAre(Effect::updated));
  grid.run_for(10_s);
  for (const std::uint32_t number : {1U, 2U}) {
    EXPECT_EQ(grid.fewest_since(since, "web", number), 1);
    EXPECT_EQ(grid.runs("web", number).at(1).needs.millicores, 500);
  }
  EXPECT_GE(grid.runs("web", 2).at(1).started, grid.runs("web", 1).at(1).started + 2_s);
  EXPECT_THAT(grid.places("web"), SizeIs(2));
}

TEST(Manager, OnALoneResourceTheOldRunEndsBeforeTheNewOneStarts) {
  ServiceGrid grid{{"a"}};
  grid.apply({service("web", 1)});
  grid.run_for(5_s);
  grid.apply({service("web", 1, 0.5)});
  grid.run_for(1_s);
  EXPECT_GE(grid.runs("web").at(1).started, grid.runs("web").at(0).ended);
}

TEST(Manager, ABrokenUpdateStopsAtTheFirstReplica) {
  for (const std::vector<std::string>& resources : {std::vector<std::string>{"a"}, {"a", "b"}}) {
    ServiceGrid grid{resources};
    grid.apply({service("web", 3)});
    grid.run_for(5_s);
    grid.scripts["web"] = {.takes = 1_s, .endings = {exit_code(1)}};
    grid.apply({service("web", 3, 0.3)});
    grid.run_for(100_s);
    EXPECT_TRUE(grid.status("web").runs.at(0).failing);
    EXPECT_EQ(grid.runs("web", 1).at(0).ended == never, resources.size() == 2);
    EXPECT_THAT(grid.runs("web", 2), SizeIs(1));
    EXPECT_THAT(grid.runs("web", 3), SizeIs(1));
  }
}

TEST(Manager, AnUpdateThatFitsNowhereLeavesTheOldReplicas) {
  ServiceGrid grid{{"a"}};
  grid.apply({service("web", 2)});
  grid.run_for(5_s);
  grid.apply({service("web", 2, 3)});
  grid.run_for(60_s);
  EXPECT_THAT(grid.places("web"), SizeIs(2));
  EXPECT_THAT(grid.status("web").runs.at(0).remark, HasSubstr("still revision 1"));
}

TEST(Manager, ASuspensionOutlastsARestartOfTheBroker) {
  ServiceGrid grid{{"a"}};
  grid.apply({service("web", 1), service("db", 1)});
  grid.run_for(5_s);
  grid.services().adjust({"web", Action::suspend});
  grid.run_for(10_ms);
  grid.crash("broker");
  grid.restart("broker");
  EXPECT_EQ(grid.status("db").runs.at(0).state, "running");
  grid.run_for(5_s);
  EXPECT_TRUE(grid.runs("web").at(0).suspended);
  EXPECT_FALSE(grid.runs("db").at(0).suspended);
  grid.services().adjust({"web", Action::resume});
  grid.run_for(10_ms);
  EXPECT_FALSE(grid.runs("web").at(0).suspended);
  EXPECT_THAT(grid.runs("web"), SizeIs(1));
}

TEST(JobsBesideServices, ShareTheCoresThatAreNotReserved) {
  ServiceGrid grid{{"a"}};
  grid.apply({service("web", 2, 0.75)});
  const ClassId untimed = grid.settings.classes.for_unnamed(false);
  grid.submit({.job_class = untimed}, {.takes = 10_s});
  grid.run_for(1_s);
  EXPECT_DOUBLE_EQ(grid.executor("a").cores_of(untimed), 0.5);
}

TEST(JobsBesideServices, WaitForCoresAndMemoryThatAreReserved) {
  ServiceGrid grid{{"a"}};
  ServiceSpec web = service("web", 1, 1);
  web.requirements.needs.memory = Bytes{3'000'000'000};
  grid.apply({web});
  grid.run_for(1_s);
  const JobId wide = grid.submit({.requirements = {{.cpus = 2}}});
  const JobId large = grid.submit({.requirements = {{.memory = Bytes{2'000'000'000}}}});
  const JobId small = grid.submit({.requirements = {{.memory = Bytes{1'000'000'000}}}});
  grid.run_for(10_s);
  EXPECT_EQ(grid.state(small), TaskState::completed);
  EXPECT_THAT(grid.executions(wide), IsEmpty());
  EXPECT_THAT(grid.executions(large), IsEmpty());
  grid.services().adjust({"web", Action::remove});
  grid.run_for(10_s);
  EXPECT_EQ(grid.state(wide), TaskState::completed);
  EXPECT_EQ(grid.state(large), TaskState::completed);
}

TEST(JobsBesideServices, AReplicaWaitsForAJobsMemoryAndAQueuedJobGoesElsewhere) {
  ServiceGrid grid{{"a"}};
  const Requirements most{{.memory = Bytes{3'000'000'000}}};
  const JobId first = grid.submit({.requirements = most}, {.takes = 10_s});
  const JobId second = grid.submit({.job_class = ClassId{1}, .requirements = most});
  grid.run_for(1_s);
  ServiceSpec web = service("web", 1);
  web.requirements.needs.memory = Bytes{2'000'000'000};
  grid.apply({web});
  grid.join("b");
  grid.run_for(20_s);
  EXPECT_EQ(grid.runs("web").at(0).started, grid.executions(first).at(0).ended);
  EXPECT_EQ(grid.task(second).resource, "b");
  EXPECT_EQ(grid.state(second), TaskState::completed);
}

}  // namespace
}  // namespace gridq::testing
