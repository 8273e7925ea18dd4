#include <gtest/gtest.h>

#include "tests/learning/desk.hpp"

namespace gridq::testing {
namespace {

TEST(LeastOutstanding, FillsResourcesInProportionToTheirCores) {
  Desk desk{"least-outstanding", 2};
  desk.site(1).capacity.cores = 3;
  desk.submit(40);
  EXPECT_EQ(desk.site(0).outstanding, 10U);
  EXPECT_EQ(desk.site(1).outstanding, 30U);
}

TEST(TwoChoices, NeverTakesTheBusiestResource) {
  Desk desk{"two-choices", 3};
  desk.site(0).outstanding = 1000;
  desk.submit(100);
  EXPECT_EQ(desk.site(0).outstanding, 1000U);
  EXPECT_NEAR(desk.site(1).outstanding, 50, 10);
}

TEST(PeakEwma, WeighsLoadByResponseTime) {
  Desk desk{"peak-ewma", 2};
  desk.submit(2);
  desk.advance(Duration{1});
  desk.finish(0, Duration{1});
  desk.advance(Duration{2.5});
  desk.finish(1, Duration{3.5});
  desk.submit(4);  // The costs are 1, 2, 3 and 4 on one, and 3.5 on the other.
  EXPECT_EQ(desk.site(0).outstanding, 3U);
  EXPECT_EQ(desk.site(1).outstanding, 1U);
}

TEST(PeakEwma, DoesNotTakeAFastFailureForAFastResponse) {
  Desk desk{"peak-ewma", 2};
  desk.submit(2, Time{10});
  desk.advance(Duration{0.001});
  desk.finish(0, Duration{0.001}, 1);
  desk.advance(Duration{0.001});
  desk.finish(1, Duration{0.002});
  desk.submit(3, Time{10});
  EXPECT_EQ(desk.site(0).outstanding, 0U);
}

}  // namespace
}  // namespace gridq::testing
