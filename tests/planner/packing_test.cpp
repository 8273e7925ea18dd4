#include <gmock/gmock.h>

#include "base/random.hpp"
#include "planner/packing/bound.hpp"
#include "planner/packing/classic/progress.hpp"
#include "planner/packing/pack.hpp"
#include "tests/support/input_errors.hpp"

namespace gridq::packing {
namespace {

using gridq::testing::refusal_of;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Optional;

enum : AppIndex { a, b, c, d, e };

/// The sizes of Mommessin's worked example. The limits are ours.
Problem worked_example() {
  return {.apps = {{"A", 3, {1, 4}},
                   {"B", 2, {2, 1}, {{a, 0}}},
                   {"C", 1, {4, 1}, {{b, 1}}},
                   {"D", 2, {2, 2}, {{b, 0}}},
                   {"E", 2, {4, 8}, {{d, 1}}}},
          .new_node = {8, 16}};
}

/// One replica of each size.
Problem items(const std::vector<Amounts>& sizes, const Amounts& capacity) {
  Problem problem{.new_node = capacity};
  for (const Amounts& size : sizes) {
    problem.apps.push_back({std::to_string(problem.apps.size()), 1, size});
  }
  return problem;
}

/// The applications on each node as letters, such as "aab|c".
std::string drawing(const Problem& problem, const std::string& algorithm = "default") {
  std::string text;
  for (const Contents& node : pack(problem, {.algorithm = algorithm}).placement.nodes) {
    for (const auto [app, replicas] : node) {
      text.append(replicas, static_cast<char>('a' + app));
    }
    text += '|';
  }
  return text.substr(0, text.size() - 1);
}

Problem hard_problem() {
  Random random{7};
  std::vector<Amounts> sizes(60);
  for (Amounts& size : sizes) {
    while (size.size() < 5) {
      size.push_back(static_cast<Amount>(random.below(60)));
    }
  }
  return items(sizes, Amounts(5, 100));
}

TEST(Pack, ReachesTheBoundOfTheWorkedExampleWhereFirstFitDoesNot) {
  EXPECT_EQ(drawing(worked_example(), "ff"), "aaac|bbe|dd|e");
  const Plan plan = pack(worked_example());
  EXPECT_EQ(plan.lower_bound, 3);
  EXPECT_EQ(plan.nodes, 3);
  EXPECT_TRUE(plan.optimal());
}

TEST(Pack, ALimitBindsOnlyTheNodesOfItsOwner) {
  Problem problem{.apps = {{"a", 1, {1}, {{b, 1}}}, {"b", 3, {1}}}, .new_node = {10}};
  EXPECT_EQ(drawing(problem, "ff"), "ab|bb");
  problem.apps[a].replicas = 3;
  problem.apps[b].replicas = 1;
  EXPECT_EQ(drawing(problem, "ff"), "aaab");
}

TEST(Pack, ListsWhatFitsNoNodeAsUnplaced) {
  const Problem problem = items({{4}, {11}}, {10});
  EXPECT_THAT(misfits(problem), ElementsAre(b));
  for (const char* algorithm : {"default", "ff", "ncd-l2norm", "spreadwfd"}) {
    const Plan plan = pack(problem, {.algorithm = algorithm});
    EXPECT_THAT(plan.placement.unplaced, ElementsAre(Group{b, 1})) << algorithm;
    EXPECT_FALSE(plan.optimal());
  }
}

TEST(Pack, TakesAProblemWithoutApplicationsOrWithoutNodes) {
  EXPECT_EQ(pack({}).nodes, 0);
  EXPECT_THAT(pack(items({{1}}, {})).placement.unplaced, ElementsAre(Group{a, 1}));
}

TEST(Pack, OneSeedGivesOnePlacement) {
  const auto placement = [](std::uint64_t seed) {
    return pack(hard_problem(), {.seed = seed, .effort = 0.002}).placement;
  };
  EXPECT_EQ(placement(1), placement(1));
  EXPECT_NE(placement(1), placement(2));
}

TEST(Pack, TheLocalSearchEmptiesNodes) {
  EXPECT_LT(pack(hard_problem(), {.effort = 0.005}).nodes,
            pack(hard_problem(), {.effort = 0}).nodes);
}

TEST(Pack, EndsWithEverythingPlacedWhenTheTimeIsUp) {
  for (const int polls : {0, 800}) {
    const Plan plan =
        pack(hard_problem(),
             {.effort = 1e9, .time_is_up = [left = polls]() mutable { return left-- <= 0; }});
    EXPECT_TRUE(plan.timed_out);
    EXPECT_THAT(plan.placement.unplaced, IsEmpty());
  }
}

TEST(Bound, SeesMoreThanVolume) {
  const auto bounds = [](const Problem& problem) {
    return std::vector{volume_bound(problem), lower_bound(Instance{problem})};
  };
  EXPECT_THAT(bounds(items(std::vector<Amounts>(10, {34}), {100})), ElementsAre(4, 5));
  EXPECT_THAT(bounds({.apps = {{"a", 7, {1}, {{a, 2}}}}, .new_node = {10}}), ElementsAre(1, 4));
  EXPECT_THAT(bounds({.apps = {{"a", 2, {1}, {{a, 1}, {b, 0}}}, {"b", 1, {1}}}, .new_node = {10}}),
              ElementsAre(1, 3));
}

TEST(Bound, CountsTheLargestGivenNodesFirst) {
  const Problem problem{
      .apps = {{"a", 13, {1}}}, .nodes = {{"s", {2}}, {"l", {8}}}, .new_node = {4}};
  EXPECT_EQ(volume_bound(problem), 3);
}

TEST(Verify, NamesEachKindOfViolation) {
  Problem problem{.apps = {{"a", 2, {4}, {{b, 1}}}, {"b", 2, {2}}}, .new_node = {10}};
  const auto verdict = [&](const std::vector<Contents>& nodes) {
    return violation(problem, {nodes});
  };
  EXPECT_EQ(verdict({{{a, 2}, {b, 1}}, {{b, 1}}}), std::nullopt);
  EXPECT_THAT(verdict({{{a, 2}, {b, 2}}}), Optional(HasSubstr("node 1 is over capacity")));
  EXPECT_THAT(verdict({{{a, 1}}, {{a, 1}, {b, 2}}}), Optional(HasSubstr("but a allows 1")));
  EXPECT_THAT(verdict({{{a, 2}, {b, 1}}}), Optional(HasSubstr("b has 1 replicas, not 2")));
  problem.nodes = {{"x", {10}, {{b, 2}}}};
  EXPECT_THAT(verdict({{{a, 2}, {b, 1}}, {{b, 1}}}), Optional(HasSubstr("1 replicas move")));
}

TEST(Classic, FirstBestAndWorstFitChooseDifferentNodes) {
  const Problem problem = items({{6}, {8}, {5}, {1}}, {10});
  EXPECT_EQ(drawing(problem, "ff"), "ad|b|c");
  EXPECT_EQ(drawing(problem, "bf"), "a|bd|c");
  EXPECT_EQ(drawing(problem, "wf"), "a|b|cd");
  EXPECT_EQ(drawing(problem, "wfd"), "b|a|cd");
}

TEST(Classic, TheMeasureDecidesWhichIsLargest) {
  Problem problem = items({{6, 6}, {9, 1}, {5, 8}}, {10, 10});
  EXPECT_EQ(drawing(problem, "ffd-avg"), "c|a|b");
  EXPECT_EQ(drawing(problem, "FFD-Max"), "b|c|a");
  problem.apps[a].replicas = 2;
  EXPECT_EQ(drawing(problem, "ffd-extendedsum"), "a|a|c|b");
}

TEST(Classic, WeightsFollowTheirBasis) {
  const Problem problem = items({{2, 8}, {4, 2}}, {10, 10});
  const Instance instance{problem};
  Progress progress{instance};
  progress.place(progress.open_node(), a);
  const auto near = [](double x, double y) {
    return ElementsAre(::testing::DoubleNear(x, 1e-9), ::testing::DoubleNear(y, 1e-9));
  };
  EXPECT_THAT(progress.weights({Weight::average, Basis::all}), near(0.6, 1));
  EXPECT_THAT(progress.weights({Weight::surrogate, Basis::all}), near(0.375, 0.625));
  EXPECT_THAT(progress.weights({Weight::exponential, Basis::all}),
              near(1.0030045045, 1.0050125209));
  EXPECT_THAT(progress.weights({Weight::inverse, Basis::waiting}), near(2.5, 5));
  EXPECT_THAT(progress.weights({Weight::inverse, Basis::room}), near(1.25, 5));
}

TEST(Classic, TheScoreDecidesWhatFillsANode) {
  // After a, the room is (8, 2), and only one of the others will fit beside it.
  const Problem problem = items({{12, 18}, {7, 0}, {4, 2}}, {20, 20});
  EXPECT_EQ(drawing(problem, "ncd-dotproduct"), "ab|c");
  EXPECT_EQ(drawing(problem, "ncd-l2norm"), "ab|c");
  EXPECT_EQ(drawing(problem, "ncd-tightfill"), "ac|b");
}

TEST(Classic, MedeaTakesTheMostConstrainedFirst) {
  Problem problem = items({{6}, {1}, {4}}, {10});
  problem.apps[c].limits = {{b, 0}};
  EXPECT_EQ(drawing(problem, "medea-tp"), "ab|c");
  problem.apps[c].limits.push_back({c, 1});
  EXPECT_EQ(drawing(problem, "medea-tp"), "ac|b");

  // Once a and then d have a node each, c fits one of them and b both.
  problem = items({{6}, {2}, {4}, {8}}, {10});
  EXPECT_EQ(drawing(problem, "ff"), "ab|c|d");
  EXPECT_EQ(drawing(problem, "medea-nc"), "ac|bd");
}

TEST(Classic, SpreadingAvoidsLimitsThatFirstFitRunsInto) {
  const Problem problem{.apps = {{"a", 2, {4}}, {"b", 2, {4}, {{b, 1}}}}, .new_node = {8}};
  EXPECT_EQ(drawing(problem, "ff"), "aa|b|b");
  EXPECT_EQ(drawing(problem, "spreadwfd-avg"), "ab|ab");
  EXPECT_EQ(drawing(problem, "stepwfd-avg"), "ab|ab");
}

TEST(GivenNodes, NewReplicasGoBesideRunningOnes) {
  const Problem problem{
      .apps = {{"a", 2, {3}}, {"b", 1, {5}}},
      .nodes = {{"small", {4}, {{a, 1}}}, {"idle", {9}}, {"large", {8}, {{a, 1}}}}};
  EXPECT_THAT(pack(problem).changes, ElementsAre(Change{b, 1, std::nullopt, 2}));
}

TEST(GivenNodes, AMoveMakesRoomOnlyIfAllowed) {
  Problem problem{.apps = {{"a", 2, {3}}, {"b", 1, {6}}},
                  .nodes = {{"x", {6}, {{a, 1}}}, {"y", {8}, {{a, 1}}}}};
  EXPECT_THAT(pack(problem).placement.unplaced, ElementsAre(Group{b, 1}));
  problem.most_moves = 1;
  EXPECT_THAT(drawing(problem), ::testing::AnyOf("aa|b", "b|aa"));
}

TEST(GivenNodes, ConsolidatesAsFarAsTheMovesGoAndThenRests) {
  Problem problem{.apps = {{"a", 6, {1}}},
                  .nodes = {{"x", {6}, {{a, 1}}}, {"y", {6}, {{a, 2}}}, {"z", {6}, {{a, 3}}}}};
  for (const auto [moves, nodes] : {std::array<std::size_t, 2>{0, 3}, {1, 2}, {2, 2}, {3, 1}}) {
    problem.most_moves = moves;
    EXPECT_EQ(pack(problem).nodes, nodes) << moves;
  }
  const Placement settled = pack(problem).placement;
  for (std::size_t node = 0; node < problem.nodes.size(); ++node) {
    problem.nodes[node].running = settled.nodes[node];
  }
  EXPECT_THAT(pack(problem).changes, IsEmpty());
}

TEST(GivenNodes, TwoSmallNodesGiveWayToALargeOne) {
  const Problem problem{
      .apps = {{"a", 2, {3}}, {"b", 9, {1}}},
      .nodes = {{"x", {3}, {{a, 1}}}, {"y", {3}, {{a, 1}}}, {"z", {6}}, {"full", {9}, {{b, 9}}}},
      .most_moves = 2};
  EXPECT_EQ(drawing(problem), "||aa|bbbbbbbbb");
}

TEST(GivenNodes, AreChosenToMatchTheMixOfDemand) {
  Problem problem{.apps = {{"cpu", 16, {1, 0}}, {"gpu", 4, {1, 1}}}};
  problem.nodes.assign(6, {"plain", {8, 0}});
  problem.nodes.insert(problem.nodes.end(), 2, {"gpu", {4, 4}});
  EXPECT_EQ(pack(problem, {.effort = 0}).nodes, 3);
}

TEST(GivenNodes, SurplusReplicasStopWhereThatFreesANode) {
  const Problem problem{.apps = {{"a", 2, {1}}},
                        .nodes = {{"x", {4}, {{a, 1}}}, {"y", {4}, {{a, 2}}}}};
  EXPECT_THAT(pack(problem).changes, ElementsAre(Change{a, 1, 0, std::nullopt}));
}

TEST(GivenNodes, AnOverloadedNodeIsRelievedWithinTheMoves) {
  Problem problem{.apps = {{"a", 3, {2}}}, .nodes = {{"x", {4}, {{a, 3}}}, {"y", {4}}}};
  EXPECT_THAT(refusal_of([&] { pack(problem); }), HasSubstr(R"("a" on node "x"; allow 1 move)"));
  problem.most_moves = 1;
  EXPECT_THAT(pack(problem).changes, ElementsAre(Change{a, 1, 0, 1}));
}

}  // namespace
}  // namespace gridq::packing
