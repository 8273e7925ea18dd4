// A fuzzer whose seeds are refused would test only the refusal.
#include <gtest/gtest.h>

#include "tests/fuzz/targets.hpp"

namespace gridq::testing {
namespace {

TEST(FuzzTargets, TakeTheirSeedsAndRefuseNonsense) {
  for (const FuzzTarget& target : fuzz_targets()) {
    const std::vector<std::string> seeds = target.seeds();
    EXPECT_FALSE(seeds.empty()) << target.name;
    for (const std::string& seed : seeds) {
      EXPECT_TRUE(target.feed(seed)) << target.name << ": " << ::testing::PrintToString(seed);
    }
    EXPECT_FALSE(target.feed(std::string{"\0nonsense", 9})) << target.name;
  }
}

}  // namespace
}  // namespace gridq::testing
