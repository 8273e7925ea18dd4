#include <gmock/gmock.h>

#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {
namespace {

class LaunchPauses : public FakeGrid, public ::testing::Test {
 protected:
  JobId submit_unlaunchable(std::int32_t code = 0) {
    return submit({}, {.takes = 1_ms, .endings = {{Ending::Kind::launch_failed, code}}});
  }

  void expect_pauses(JobId job, const std::vector<double>& seconds) const {
    const std::vector<Execution> runs = executions(job);
    ASSERT_EQ(runs.size(), seconds.size() + 1);
    for (std::size_t i = 0; i < seconds.size(); ++i) {
      EXPECT_NEAR((runs[i + 1].started - runs[i].ended).value(), seconds[i], 0.02) << i;
    }
  }
};

TEST_F(LaunchPauses, DoubleAndAreShortIfTheProgramIsAtFault) {
  star({"a"});
  const JobId short_of_something = submit_unlaunchable();
  run_for(60_s);
  const JobId mistyped = submit_unlaunchable(127);
  run_for(60_s);
  expect_pauses(short_of_something, {0.5, 1, 2, 4});
  expect_pauses(mistyped, {0.05, 0.1, 0.2, 0.4});
}

TEST_F(LaunchPauses, BeginOnlyOnceEveryResourceHasBeenTried) {
  star({"a", "b", "c"});
  const JobId job = submit_unlaunchable();
  run_for(60_s);
  expect_pauses(job, {0, 0, 2, 4});
}

TEST_F(LaunchPauses, LeaveTheCoresToOthersAndEndWithACancel) {
  star({"a"});
  const JobId resting = submit_unlaunchable();
  run_for(4_s);
  const JobId other = submit();
  run_for(2_s);
  EXPECT_EQ(state(other), TaskState::completed);
  EXPECT_EQ(broker().cancel(resting, all_tasks), 1);
  run_for(60_s);
  EXPECT_EQ(state(resting), TaskState::cancelled);
  EXPECT_EQ(executions(resting).size(), 4);
}

}  // namespace
}  // namespace gridq::testing
