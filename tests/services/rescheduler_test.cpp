#include <gmock/gmock.h>

#include "services/study/cluster.hpp"
#include "tests/services/service_grid.hpp"

namespace gridq::testing {
namespace {

using services::Use;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

TEST(Analyzer, SummarisesOnlyItsWindow) {
  services::Series series;
  for (int i = 0; i < 500; ++i) {
    series.add({100, 100});
  }
  for (int i = 0; i < 119; ++i) {
    series.add({1, 8});
    series.add({3, 8});
  }
  series.add({1, 8});
  series.add({3, 248});
  const services::Trend trend = series.trend();
  EXPECT_DOUBLE_EQ(trend.latest.cpu, 3);
  EXPECT_DOUBLE_EQ(trend.floor, 1);
  EXPECT_DOUBLE_EQ(trend.usual.cpu, 2);
  EXPECT_DOUBLE_EQ(trend.variance, 1);
  EXPECT_DOUBLE_EQ(trend.recent.memory, 68);
  EXPECT_DOUBLE_EQ(trend.settled.memory, 20);
  EXPECT_DOUBLE_EQ(trend.usual.memory, 9);
}

TEST(Analyzer, AShortageOfMemorySlowsTheWholeNode) {
  EXPECT_DOUBLE_EQ(services::shortage({1.5, 4}, {2, 4}), 0);
  EXPECT_DOUBLE_EQ(services::shortage({3, 4}, {2, 4}), 1);
  EXPECT_DOUBLE_EQ(services::shortage({1, 8}, {2, 4}), 0.5);
  EXPECT_DOUBLE_EQ(services::shortage({3, 8}, {2, 4}), 2);
}

/// Hot replicas that are all on "a", when the others join.
void crowd(ServiceGrid& grid, std::uint32_t replicas, const std::vector<std::string>& others) {
  grid.scripts["hot"] = {.takes = forever, .demand = 1.2};
  grid.apply({service("hot", replicas)});
  for (const std::string& name : others) {
    grid.join(name);
  }
}

/// Replicas at steady levels, which what they reserve says nothing of.
std::unique_ptr<services::Cluster> steady_cluster(const std::string& policy, std::uint64_t seed) {
  Rescheduling settings = services::default_rescheduling();
  settings.policy = policy;
  settings.cooldown = {};
  settings.moves_per_hour = 1000;
  std::vector<ServiceSpec> specs;
  for (std::size_t i = 0; i < 20; ++i) {
    specs.push_back(services::simulated_service(i, 1, {0.1, 1e8}));
  }
  auto cluster = std::make_unique<services::Cluster>(
      std::vector<Use>{{2, 16e9}, {2, 4e9}, {2, 8e9}, {2, 8e9}, {2, 8e9}}, settings, specs, seed);
  Random random{seed};
  for (const ServiceSpec& spec : specs) {
    cluster->set_load(spec.name, 1,
                      {{0.8 * random.uniform(), 2e9 * random.uniform()}, {}, random, random});
  }
  return cluster;
}

class EachPolicy : public ::testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Rescheduler, EachPolicy,
                         ::testing::Values("threshold", "greedy", "learned"));

TEST_P(EachPolicy, SeparatesTwoHotReplicasOnce) {
  ServiceGrid grid{{"a"}, GetParam()};
  grid.rescheduling.cooldown = {};
  crowd(grid, 2, {"b", "c"});
  grid.run_for(300_s);
  EXPECT_THAT(grid.runs("hot"), SizeIs(3));
  EXPECT_NE(grid.places("hot").at(0), grid.places("hot").at(1));
}

TEST_P(EachPolicy, UnderSteadyLoadASecondPassMovesNothing) {
  std::uint64_t moves = 0;
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    const auto cluster = steady_cluster(GetParam(), seed);
    while (cluster->services().rebalance({.dry_run = true}).remark.starts_with("20 of 20")) {
      cluster->run(1);
    }
    cluster->run(services::Rescheduler::readings_per_pass);
    const std::uint64_t first = cluster->totals().moves;
    cluster->run(60);
    EXPECT_EQ(cluster->totals().moves, first) << "seed " << seed;
    moves += first;
  }
  EXPECT_GT(moves, 20);
}

TEST_P(EachPolicy, LeavesAReplicaThatWouldOverloadAnyResource) {
  ServiceGrid grid{{"a", "b"}, GetParam()};
  grid.scripts["huge"] = {.takes = forever, .demand = 3};
  grid.apply({service("huge", 1)});
  grid.run_for(60_s);
  EXPECT_THAT(grid.runs("huge"), SizeIs(1));
}

TEST(Rescheduler, TheBudgetHoldsThroughARestart) {
  ServiceGrid grid{{"a"}, "greedy"};
  grid.rescheduling.moves_per_hour = 2;
  crowd(grid, 4, {"b", "c", "d"});
  grid.run_for(30_s);
  EXPECT_THAT(grid.places("hot"), ElementsAre("a", "a", "b", "c"));
  grid.crash("broker");
  grid.restart("broker");
  grid.run_for(30_s);
  EXPECT_EQ(grid.services().rebalance({}).remark, "the budget of 2 moves an hour is spent");
  grid.rescheduling.interval = 15_s;
  grid.apply({});
  grid.run_for(3500_s);
  EXPECT_THAT(grid.runs("hot"), SizeIs(6));
  grid.run_for(120_s);
  EXPECT_THAT(grid.places("hot"), ElementsAre("a", "b", "c", "d"));
}

TEST(Rescheduler, AReplicaThatWasMovedStaysForTheCoolDown) {
  ServiceGrid grid{{"a"}, "greedy"};
  grid.rescheduling.cooldown = 100_s;
  grid.scripts["anchor"] = {.takes = forever, .demand = 1.2};
  ServiceSpec anchor = service("anchor", 1);
  anchor.requirements.tags = {"@a"};
  grid.apply({anchor});
  crowd(grid, 1, {"b"});
  grid.run_for(20_s);
  ASSERT_THAT(grid.places("hot"), ElementsAre("b"));
  anchor.requirements.tags = {"@b"};
  grid.apply({anchor});
  grid.run_for(120_s);
  const std::vector<Execution> runs = grid.runs("hot");
  ASSERT_THAT(runs, SizeIs(3));
  EXPECT_NEAR((runs[2].started - runs[1].started).value(), 102, 2.1);
}

TEST(Rescheduler, ADryRunExplainsAndMovesNothing) {
  ServiceGrid grid{{"a"}};
  crowd(grid, 2, {"b"});
  grid.run_for(10_s);
  grid.rescheduling.policy = "greedy";
  grid.apply({});
  const Rebalanced pass = grid.services().rebalance({.dry_run = true});
  ASSERT_THAT(pass.moves, SizeIs(1));
  EXPECT_THAT(pass.moves[0].reason, AllOf(HasSubstr("on a want 2.40 of 2 cores"),
                                          HasSubstr("on b would want 1.20 of 2 cores"),
                                          HasSubstr("serves 0.40 cores more")));
  grid.run_for(100_ms);
  EXPECT_THAT(grid.places("hot"), ElementsAre("a", "a"));
}

TEST(Rescheduler, InLearningModeAMovesRewardIsTheDemandServedLessItsPrice) {
  ServiceGrid grid{{"a"}, "learned"};
  grid.services().train({.exploration = 0, .interval = 1_s});
  crowd(grid, 2, {"b"});
  grid.run_for(200_s);
  const ReschedulerTrained learned = grid.services().train({.interval = 1_s, .last = true});
  EXPECT_EQ(learned.attempts, 1);
  EXPECT_NEAR(learned.reward, 0.4 - 0.0015 * (1 + 1.2), 1e-9);
  EXPECT_NE(learned.model, services::Model::load("").save());
  EXPECT_EQ(grid.services().rescheduler().policy_name(), "learned");
}

TEST(Rescheduler, ExplorationMovesWhatNeedsNoMoveButOnlyInLearningMode) {
  ServiceGrid grid{{"a", "b"}, "learned"};
  grid.apply({service("idle", 2)});
  grid.run_for(30_s);
  EXPECT_THAT(grid.services().rebalance({}).moves, IsEmpty());
  grid.services().train({.exploration = 1, .interval = 1_s});
  grid.run_for(30_s);
  EXPECT_EQ(grid.status("idle").moves, 2);
}

}  // namespace
}  // namespace gridq::testing
