#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

TEST(Deploying, ItsCommandsGiveAWorkingGridOnHostsWithStockHostsFiles) {
  const Sandbox box;
  const Finished finished = box.run("'" + source_file("tests/docs/deploying.sh").string() + "'");
  if (finished.exit_code == 77) {
    GTEST_SKIP() << "this user may not make network namespaces";
  }
  EXPECT_EQ(finished.exit_code, 0) << finished.err;
  EXPECT_THAT(finished.out, ::testing::EndsWith("local is on head\ngpu1 is on gpu1\n"
                                                "gpu2 is on gpu2\ngpu3 is on gpu3\n"));
}

}  // namespace
}  // namespace gridq::testing
