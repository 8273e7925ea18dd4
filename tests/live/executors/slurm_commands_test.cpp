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

TEST(SlurmCommands, ARateLimitPasses) {
  EXPECT_EQ(failure_in("sbatch: error: Batch job submission failed: Rate limit exceeded, please "
                       "retry momentarily"),
            Failure::passing);
}

TEST(SlurmCommands, OnlyALimitThatNoWaitingLiftsRulesAJobOut) {
  const auto is_ruled_out = [](const std::string& rest) {
    Listing listing = parse_listing("g-b|N/A|7|PENDING|" + rest, "g-");
    rule_out(listing,
             "day|1-00:00:00|1-infinite|UNLIMITED|8\nday|1-00:00:00|1-infinite|UNLIMITED|32\n"
             "brief|5:00|1-infinite|UNLIMITED|64\nwide|infinite|2-9|UNLIMITED|64\n");
    return listing.at("b.0").can_never_start;
  };
  for (const std::string never :
       {"QOSMaxWallDurationPerJobLimit|day||1|1:00", "AssocMaxCpuPerJobLimit|day||1|1:00",
        "QOSMinGRES|day||1|1:00", "PartitionNodeLimit|wide||1|1:00",
        "PartitionTimeLimit|day,brief,wide||1|1-00:01:00", "PartitionConfig|day,brief||33|6:00"}) {
    EXPECT_TRUE(is_ruled_out(never)) << never;
  }
  for (const std::string later :
       {"QOSMaxCpuPerUserLimit|day||1|1:00", "AssocGrpCpuLimit|day||1|1:00",
        "PartitionDown|day||1|1:00", "PartitionTimeLimit|day,brief||32|23:00:00",
        "PartitionNodeLimit|wide,brief||1|NOT_SET", "PartitionTimeLimit|brief,unlisted||1|6:00"}) {
    EXPECT_FALSE(is_ruled_out(later)) << later;
  }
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
