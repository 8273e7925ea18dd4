#include <gtest/gtest.h>

#include "tests/broker/dispatcher_rig.hpp"

namespace gridq::testing {
namespace {

TEST(LeastOutstanding, FillsResourcesInProportionToTheirCores) {
  DispatcherRig rig{"least-outstanding", 2};
  rig.resource(1).capacity.cores = 3;
  rig.submit(40);
  EXPECT_EQ(rig.resource(0).outstanding, 10U);
  EXPECT_EQ(rig.resource(1).outstanding, 30U);
}

TEST(TwoChoices, NeverTakesTheBusiestResource) {
  DispatcherRig rig{"two-choices", 3};
  rig.resource(0).outstanding = 1000;
  rig.submit(100);
  EXPECT_EQ(rig.resource(0).outstanding, 1000U);
  EXPECT_NEAR(rig.resource(1).outstanding, 50, 10);
}

TEST(PeakEwma, WeighsLoadByResponseTime) {
  DispatcherRig rig{"peak-ewma", 2};
  rig.submit(2);
  rig.advance(Duration{1});
  rig.finish(0, Duration{1});
  rig.advance(Duration{2.5});
  rig.finish(1, Duration{3.5});
  rig.submit(4);  // The costs are 1, 2, 3 and 4 on one, and 3.5 on the other.
  EXPECT_EQ(rig.resource(0).outstanding, 3U);
  EXPECT_EQ(rig.resource(1).outstanding, 1U);
}

TEST(PeakEwma, DoesNotTakeAFastFailureForAFastResponse) {
  DispatcherRig rig{"peak-ewma", 2};
  rig.submit(2, Time{10});
  rig.advance(Duration{0.001});
  rig.finish(0, Duration{0.001}, 1);
  rig.advance(Duration{0.001});
  rig.finish(1, Duration{0.002});
  rig.submit(3, Time{10});
  EXPECT_EQ(rig.resource(0).outstanding, 0U);
}

}  // namespace
}  // namespace gridq::testing
