#include <gmock/gmock.h>

#include "tests/support/simulation.hpp"

namespace gridq::testing {
namespace {

struct SimulatedPools : Simulation {
  Json cloud(const std::string& arguments) const {
    return runs(source_file("configs/cloud.toml").string() + " " + arguments);
  }
};

TEST_F(SimulatedPools, StartingByTheForecastCostsLeastAndMissesAboutAsFew) {
  const Json all = cloud("--sweep pool.cloud.start_when=needed,queued,always");
  for (const Json& other : {all[1], all[2]}) {
    EXPECT_LT(number(all[0], "/cost"), 0.6 * number(other, "/cost"));
    EXPECT_LT(number(all[0], "/miss_rate"), number(other, "/miss_rate") + 0.01);
  }
  EXPECT_EQ(all[0]["completed"], all[0]["jobs"]);
  EXPECT_NEAR(number(all[0], "/cost"), number(all[0], "/pools/cloud/core_time") / 3600 * 0.05,
              1e-9);
  EXPECT_GT(number(all[2], "/pools/cloud/lost"), 0);
}

TEST_F(SimulatedPools, TheCapHoldsAndOneSeedGivesOneRun) {
  const std::string capped = "--set pool.cloud.max_spend=2";
  const Json run = cloud(capped)[0];
  EXPECT_THAT(number(run, "/cost"), ::testing::AllOf(::testing::Gt(1.5), ::testing::Le(2)));
  EXPECT_EQ(run, cloud(capped)[0]);
}

TEST_F(SimulatedPools, AReplayTellsWhatAPoolWouldHaveCostAndSaved) {
  const Json without = cloud("--set pool.cloud.max_spend=0 --save-history past.csv")[0];
  write("what-if.toml", R"([broker.main]
      [pool.cloud]
      cores = 8
      max_workers = 8
      price = 0.05
      start_delay = "2min")");
  const Json with = runs("what-if.toml --replay-from past.csv")[0];
  EXPECT_GT(number(with, "/cost"), 0);
  EXPECT_LT(number(with, "/miss_rate"), number(without, "/miss_rate") / 4);
}

}  // namespace
}  // namespace gridq::testing
