// The cases of Slurm's words that a cluster of one node, without accounting, cannot bring about.
#include <gmock/gmock.h>

#include "live/executors/slurm/verdict.hpp"

namespace gridq::live::slurm {
namespace {

TEST(SlurmCommands, SmallNeedsNeverRoundToZeroWhichWouldMeanAll) {
  EXPECT_THAT(
      options_for({}, {.cpus = 2, .memory = Bytes{1}, .gpus = 3}, Duration{0.001}),
      ::testing::IsSupersetOf({"--cpus-per-task=2", "--mem=1M", "--time=1", "--gres=gpu:3"}));
}

TEST(SlurmCommands, AFullQuotaIsWaitedForAndAnyOtherLimitIsARefusal) {
  const std::string policy =
      "\nsbatch: error: Batch job submission failed: Job violates accounting/QOS policy (job "
      "submit limit, user's size and/or time limits)";
  EXPECT_EQ(failure_in("sbatch: error: QOSMaxSubmitJobPerUserLimit" + policy), Failure::too_many);
  EXPECT_EQ(failure_in("sbatch: error: QOSMaxWallDurationPerJobLimit" + policy), Failure::refusal);
}

TEST(SlurmCommands, ThePartitionsThatAreNamedAddUp) {
  const std::string_view sizes = "debug* 1/3/0/4\nlong 10/20/2/32\nlonger 0/64/0/64\n";
  EXPECT_EQ(parse_size(sizes, ""), 4);
  EXPECT_EQ(parse_size(sizes, "debug,long"), 36);
  EXPECT_EQ(parse_size(sizes, "lon"), 0);
}

TEST(SlurmCommands, OnlyWhatIsNoFaultOfTheJobIsTriedAgain) {
  const auto kind_after = [](const std::string& state) {
    return imposed_by_slurm({"7", state}).value_or(Ending{}).kind;
  };
  EXPECT_EQ(kind_after("PREEMPTED"), Ending::Kind::lost);
  EXPECT_EQ(kind_after("NODE_FAIL"), Ending::Kind::lost);
  EXPECT_EQ(kind_after("TIMEOUT"), Ending::Kind::timed_out);
  EXPECT_EQ(kind_after("OUT_OF_MEMORY"), Ending::Kind::signalled);
  EXPECT_EQ(kind_after("COMPLETED"), Ending::Kind::none);
}

}  // namespace
}  // namespace gridq::live::slurm
