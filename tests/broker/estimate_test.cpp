#include <gtest/gtest.h>

#include "broker/placement/outside_load.hpp"
#include "tests/broker/dispatcher_rig.hpp"

namespace gridq::testing {
namespace {

constexpr Duration millisecond{0.001};
constexpr Duration hour{3600};

/// Of a whole array: none, one that is far off, and one that is long past.
class AnyDeadline : public ::testing::TestWithParam<double> {
 protected:
  static Time deadline() { return Time{GetParam()}; }
};
INSTANTIATE_TEST_SUITE_P(Estimate, AnyDeadline, ::testing::Values(never.seconds(), 1e7, -1e4));

TEST_P(AnyDeadline, FillsEveryCoreOfUnknownResourcesAndNoMore) {
  DispatcherRig rig{"smart", 300, 4};
  rig.submit(5000, deadline());
  for (std::size_t i = 0; i < 300; ++i) {
    EXPECT_EQ(rig.resource(i).outstanding, 4U);
  }
}

TEST_P(AnyDeadline, SendsTinyTasksAheadToASingleResource) {
  DispatcherRig rig{"smart", 1, 2};
  rig.submit(5000, deadline());
  rig.advance(millisecond);
  rig.finish(0, millisecond);
  rig.finish(0, millisecond);
  EXPECT_GE(rig.resource(0).outstanding, 2U * 16);
  EXPECT_LE(rig.resource(0).outstanding, 2U * 33);
}

TEST_P(AnyDeadline, SendsALongTaskOnlyToTheOneFreeCoreAmongMany) {
  DispatcherRig rig{"smart", 500};
  rig.submit(600, deadline());
  rig.advance(hour);
  for (const std::size_t freed : {417U, 3U, 250U}) {
    rig.finish(freed, hour);
    EXPECT_EQ(rig.resource(freed).outstanding, 1U);
  }
  EXPECT_EQ(rig.waiting(), 97U);
}

TEST_P(AnyDeadline, DoesNotSendLongTasksAheadBecauseTheirClassHadTinyOnes) {
  DispatcherRig rig{"smart", 2};
  rig.submit(2, deadline());
  rig.finish(0, millisecond);
  rig.finish(1, millisecond);
  rig.submit(10, deadline(), {}, "another program");
  EXPECT_EQ(rig.resource(0).outstanding, 1U);
  EXPECT_EQ(rig.resource(1).outstanding, 1U);
}

TEST(Estimate, UsesAResourceThatOnlyLookedSlowBecauseItGotALongJob) {
  DispatcherRig rig{"smart", 2};
  rig.submit(2);
  rig.finish(0, millisecond);
  rig.advance(hour);
  rig.finish(1, hour);
  rig.submit(100);
  rig.finish(0, millisecond);
  EXPECT_GE(rig.resource(1).outstanding, 1U);
  for (int i = 0; i < 10; ++i) {
    rig.finish(1, millisecond);
  }
  EXPECT_GE(rig.resource(1).outstanding, 16U);
}

TEST(Estimate, KeepsTasksOffAResourceOnWhichTheLastRunsTookLongerThanTheirDeadline) {
  const auto sent_to_slow = [](Duration allowed) {
    DispatcherRig rig{"smart", 2};
    for (int run = 0; run < 30; ++run) {
      const std::size_t resource = run == 5 || run == 6 ? 1 : 0;
      const Duration time{resource == 1 ? 40.0 : 4.0};
      rig.submit(1, never, {.tags = {"@r" + std::to_string(resource)}});
      rig.advance(time);
      rig.finish(resource, time);
    }
    rig.submit(7, rig.now() + allowed);
    return rig.resource(1).outstanding;
  };
  EXPECT_EQ(sent_to_slow(hour), 1U);
  EXPECT_EQ(sent_to_slow(Duration{30}), 0U);
}

TEST(Estimate, FindsTheFewResourcesThatHaveATagAmongManyIdleOnes) {
  DispatcherRig rig{"smart", 2000};
  for (std::size_t i = 0; i < 2000; i += 100) {
    rig.resource(i).capacity.tags = {"gpu"};
  }
  rig.submit(30, never, {.tags = {"gpu"}});
  EXPECT_EQ(rig.waiting(), 10U);
}

TEST(Estimate, StaysFiniteWhenAReportOfOtherJobsHasFadedToAlmostNothing) {
  OutsideLoad load;
  const ResourceView resource;
  Result result{.classes = {{Duration{1}, 1}}};
  for (int i = 0; i < 1000; ++i) {
    load.on_result(resource, result, Time{});
    result.classes[0].others = 0;
  }
  EXPECT_NEAR(load.wait_at(resource, Duration{1}, Duration{1}, Time{1}).value(), 0, 1e-9);
}

/// Single jobs take 10 s on resource 0 and 100 s on resource 1. One runs on 0.
class FastAndSlow : public ::testing::Test {
 protected:
  FastAndSlow() {
    for (int round = 0; round < 20; ++round) {
      rig.submit(1, never, {.tags = {"@r0"}});
      rig.submit(1, never, {.tags = {"@r1"}});
      rig.advance(Duration{100});
      rig.finish(0, Duration{10});
      rig.finish(1, Duration{100});
    }
    rig.submit(1);
  }

  DispatcherRig rig{"estimate", 2};
};

TEST_F(FastAndSlow, AJobWaitsForTheFastResource) {
  rig.submit(1);
  EXPECT_EQ(rig.waiting(), 1U);
  rig.advance(Duration{10});
  rig.finish(0, Duration{10});
  EXPECT_EQ(rig.waiting(), 0U);
  EXPECT_EQ(rig.resource(1).outstanding, 0U);
}

TEST_F(FastAndSlow, AHeldJobIsReleasedWhenTheFastResourceIsStuck) {
  rig.submit(1);
  rig.advance(Duration{500});
  EXPECT_EQ(rig.resource(1).outstanding, 1U);
}

TEST_F(FastAndSlow, ALongQueueSpillsToTheSlowResource) {
  for (int i = 0; i < 20; ++i) {
    rig.submit(1);
  }
  EXPECT_EQ(rig.resource(1).outstanding, 1U);
}

TEST_F(FastAndSlow, AJobWaitsForTheFastResourceIfOnlyThatEndsItInTime) {
  for (int i = 0; i < 4; ++i) {
    rig.submit(1, rig.now() + Duration{80});
  }
  EXPECT_EQ(rig.resource(1).outstanding, 0U);
}

}  // namespace
}  // namespace gridq::testing
