// least-load, and the classifiers that stand on it.
#include <gmock/gmock.h>

#include "broker/placement/classified.hpp"
#include "tests/broker/dispatcher_rig.hpp"

namespace gridq::testing {
namespace {

using ::testing::DoubleEq;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;

/// Two nodes of four cores and 1,000 bytes: one short of CPU, and one short of memory.
struct LoadedNodes : ::testing::Test {
  LoadedNodes() {
    policy.on_load(busy, {.cpu = 0.8, .memory = 0.1}, Time{});
    policy.on_load(full, {.cpu = 0.2, .memory = 0.9}, Time{});
  }

  void ran(const std::string& name, double cores, std::uint64_t memory) {
    policy.recall(
        {.name = name,
         .usage = {.wall = Duration{1}, .cpu = Duration{cores}, .mean_memory = Bytes{memory}}});
  }

  void expect_loads(const std::string& name, double on_busy, double on_full, Time now = {}) {
    EXPECT_THAT(policy.loads({.terms = {.name = name}},
                             std::vector<const ResourceView*>{&busy, &full}, now),
                ElementsAre(Field(&NodeLoad::load, DoubleEq(on_busy)),
                            Field(&NodeLoad::load, DoubleEq(on_full))));
  }

  AgentSettings settings;
  LeastLoad policy{{settings, Random{1}}};
  ResourceView busy{.index = 0, .name = "busy", .capacity = {4, Bytes{1000}}, .threads = {0}};
  ResourceView full{.index = 1, .name = "full", .capacity = {4, Bytes{1000}}, .threads = {0}};
};

TEST_F(LoadedNodes, ANodesLoadIsWeightedByWhatTheNameDemands) {
  ran("compute", 0.9, 100);
  ran("hoard", 0.1, 400);
  expect_loads("compute", 0.9 * 0.8 + 0.1 * 0.1, 0.9 * 0.2 + 0.1 * 0.9);
  expect_loads("hoard", 0.2 * 0.8 + 0.8 * 0.1, 0.2 * 0.2 + 0.8 * 0.9);
  expect_loads("new", 0.8, 0.2);
}

TEST_F(LoadedNodes, ANewDemandIsAveragedWithTheOld) {
  ran("job", 1, 0);
  ran("job", 0, 1000);
  expect_loads("job", 0.45, 0.55);
}

TEST_F(LoadedNodes, JobsAlreadyPlacedCountAndAReportFades) {
  full.threads = {2};
  expect_loads("new", 0.8, 0.7);
  expect_loads("new", 0.8 / std::exp(1), 0.5 + 0.2 / std::exp(1), Time{60});
}

std::vector<std::uint32_t> outstanding_at(DispatcherRig& rig, std::size_t resources) {
  std::vector<std::uint32_t> counts;
  for (std::size_t i = 0; i < resources; ++i) {
    counts.push_back(rig.resource(i).outstanding);
  }
  return counts;
}

TEST(LeastLoadPlacement, ABurstWaitsUntilCoresAreFree) {
  for (const std::string policy : {"least-load", "mlp", "svm"}) {
    DispatcherRig rig{policy, 2};
    rig.resource(1).capacity.cores = 3;
    rig.submit(40);
    EXPECT_THAT(outstanding_at(rig, 2), ElementsAre(1, 3));
    rig.finish(0, Duration{1});
    EXPECT_THAT(outstanding_at(rig, 2), ElementsAre(1, 3));
    EXPECT_EQ(rig.waiting(), 35U);
  }
}

/// Classifiers that send small jobs to r0 and large ones to r1, whatever the load.
std::string classifiers_by_size() {
  std::vector<classify::Example> examples;
  for (std::uint64_t i = 0; i < 40; ++i) {
    examples.push_back({{.data_size = Bytes{i % 2 * 1'000'000}}, i % 2 == 0 ? "r0" : "r1"});
  }
  Random random{1};
  return classify::Classifiers::fit(examples, random).save();
}

TEST(ClassifiedPlacement, FallsBackUntilItHasAClassifierThatKnowsEveryCandidate) {
  const std::string classifiers = classifiers_by_size();
  for (const std::string policy : {"mlp", "svm"}) {
    DispatcherRig rig{policy, 2, 8};
    rig.submit(4);
    EXPECT_THAT(outstanding_at(rig, 2), ElementsAre(2, 2));
    EXPECT_THAT(rig.placement().remark(), HasSubstr("too little history"));
    rig.placement().adopt(classifiers);
    rig.submit(4);
    EXPECT_THAT(outstanding_at(rig, 2), ElementsAre(6, 2));
    EXPECT_EQ(rig.placement().remark(), "");

    DispatcherRig grown{policy, 3, 8};
    grown.placement().adopt(classifiers);
    grown.submit(6);
    EXPECT_THAT(outstanding_at(grown, 3), ElementsAre(2, 2, 2));
    EXPECT_THAT(grown.placement().remark(), HasSubstr("does not know r2"));
  }
}

TEST(ClassifiedPlacement, TrainsItselfOnItsFallbacksChoicesAndKeepsTheLoadEven) {
  DispatcherRig rig{"svm", 3, 400};
  rig.submit(Classified::enough_examples - 1);
  EXPECT_THAT(rig.placement().remark(), HasSubstr("1 more jobs"));
  rig.submit(401);
  EXPECT_EQ(rig.placement().remark(), "");
  EXPECT_THAT(outstanding_at(rig, 3),
              ::testing::Each(::testing::AllOf(::testing::Gt(295), ::testing::Lt(305))));
}

}  // namespace
}  // namespace gridq::testing
