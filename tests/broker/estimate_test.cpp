#include <gtest/gtest.h>

#include "broker/placement/outside_load.hpp"
#include "tests/learning/desk.hpp"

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
  Desk desk{"smart", 300, 4};
  desk.submit(5000, deadline());
  for (std::size_t i = 0; i < 300; ++i) {
    EXPECT_EQ(desk.site(i).outstanding, 4U);
  }
}

TEST_P(AnyDeadline, SendsTinyTasksAheadToASingleResource) {
  Desk desk{"smart", 1, 2};
  desk.submit(5000, deadline());
  desk.advance(millisecond);
  desk.finish(0, millisecond);
  desk.finish(0, millisecond);
  EXPECT_GE(desk.site(0).outstanding, 2U * 16);
  EXPECT_LE(desk.site(0).outstanding, 2U * 33);
}

TEST_P(AnyDeadline, SendsALongTaskOnlyToTheOneFreeCoreAmongMany) {
  Desk desk{"smart", 500};
  desk.submit(600, deadline());
  desk.advance(hour);
  for (const std::size_t freed : {417U, 3U, 250U}) {
    desk.finish(freed, hour);
    EXPECT_EQ(desk.site(freed).outstanding, 1U);
  }
  EXPECT_EQ(desk.waiting(), 97U);
}

TEST_P(AnyDeadline, DoesNotSendLongTasksAheadBecauseTheirClassHadTinyOnes) {
  Desk desk{"smart", 2};
  desk.submit(2, deadline());
  desk.finish(0, millisecond);
  desk.finish(1, millisecond);
  desk.submit(10, deadline(), {}, "another program");
  EXPECT_EQ(desk.site(0).outstanding, 1U);
  EXPECT_EQ(desk.site(1).outstanding, 1U);
}

TEST(Estimate, UsesAResourceThatOnlyLookedSlowBecauseItGotALongJob) {
  Desk desk{"smart", 2};
  desk.submit(2);
  desk.finish(0, millisecond);
  desk.advance(hour);
  desk.finish(1, hour);
  desk.submit(100);
  desk.finish(0, millisecond);
  EXPECT_GE(desk.site(1).outstanding, 1U);
  for (int i = 0; i < 10; ++i) {
    desk.finish(1, millisecond);
  }
  EXPECT_GE(desk.site(1).outstanding, 16U);
}

TEST(Estimate, FindsTheFewResourcesThatHaveATagAmongManyIdleOnes) {
  Desk desk{"smart", 2000};
  for (std::size_t i = 0; i < 2000; i += 100) {
    desk.site(i).capacity.tags = {"gpu"};
  }
  desk.submit(30, never, {.tags = {"gpu"}});
  EXPECT_EQ(desk.waiting(), 10U);
}

TEST(Estimate, StaysFiniteWhenAReportOfOtherJobsHasFadedToAlmostNothing) {
  OutsideLoad load;
  const Site site;
  Result result{.classes = {{Duration{1}, 1}}};
  for (int i = 0; i < 1000; ++i) {
    load.on_result(site, result, Time{});
    result.classes[0].others = 0;
  }
  EXPECT_NEAR(load.wait_at(site, Duration{1}, Duration{1}, Time{1}).value(), 0, 1e-9);
}

/// Single jobs take 10 s on resource 0 and 100 s on resource 1. One runs on 0.
class FastAndSlow : public ::testing::Test {
 protected:
  FastAndSlow() {
    for (int round = 0; round < 20; ++round) {
      desk.submit(1, never, {.tags = {"@r0"}});
      desk.submit(1, never, {.tags = {"@r1"}});
      desk.advance(Duration{100});
      desk.finish(0, Duration{10});
      desk.finish(1, Duration{100});
    }
    desk.submit(1);
  }

  Desk desk{"estimate", 2};
};

TEST_F(FastAndSlow, AJobWaitsForTheFastResource) {
  desk.submit(1);
  EXPECT_EQ(desk.waiting(), 1U);
  desk.advance(Duration{10});
  desk.finish(0, Duration{10});
  EXPECT_EQ(desk.waiting(), 0U);
  EXPECT_EQ(desk.site(1).outstanding, 0U);
}

TEST_F(FastAndSlow, AHeldJobIsReleasedWhenTheFastResourceIsStuck) {
  desk.submit(1);
  desk.advance(Duration{500});
  EXPECT_EQ(desk.site(1).outstanding, 1U);
}

TEST_F(FastAndSlow, ALongQueueSpillsToTheSlowResource) {
  for (int i = 0; i < 20; ++i) {
    desk.submit(1);
  }
  EXPECT_EQ(desk.site(1).outstanding, 1U);
}

TEST_F(FastAndSlow, AJobWaitsForTheFastResourceIfOnlyThatEndsItInTime) {
  for (int i = 0; i < 4; ++i) {
    desk.submit(1, desk.now() + Duration{80});
  }
  EXPECT_EQ(desk.site(1).outstanding, 0U);
}

}  // namespace
}  // namespace gridq::testing
