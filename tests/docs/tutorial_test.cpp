#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

TEST(Tutorial, ItsCommandsGoFromALaptopToALab) {
  const Sandbox box;
  const Finished finished = box.run("'" + source_file("tests/docs/tutorial.sh").string() + "'");
  if (finished.exit_code == 77) {
    GTEST_SKIP() << "this user may not make network namespaces";
  }
  EXPECT_EQ(finished.exit_code, 0) << finished.out << finished.err;
}

}  // namespace
}  // namespace gridq::testing
