#include "tests/faults/storm.hpp"

#include <gmock/gmock.h>

#include "tests/faults/pool_storm.hpp"

namespace gridq::testing {
namespace {

/// Whether some early seed shows the defect by breaking that promise.
bool is_caught(Defect defect, const std::string& complaint, std::uint64_t first = 1,
               std::uint64_t step = 1) {
  StormCounts counts;
  for (std::uint64_t seed = first; seed <= 600 * step; seed += step) {
    if (weather_storm(seed, counts, defect).value_or("").find(complaint) != std::string::npos) {
      return true;
    }
  }
  return false;
}

TEST(Storm, TheAgentsKeepTheirPromisesAndOneSeedGivesOneRun) {
  StormCounts once;
  StormCounts again;
  for (std::uint64_t seed = 1; seed <= 9; ++seed) {
    EXPECT_EQ(weather_storm(seed, once), std::nullopt) << "scripts/faults " << seed;
    weather_storm(seed, again);
  }
  EXPECT_GT(once.spoiled_frames, 0);
  EXPECT_EQ(once.spoiled_frames, again.spoiled_frames);
  EXPECT_EQ(once.tasks, again.tasks);
}

TEST(Storm, HasTasksPausedTakenBackAndGivenReservations) {
  StormCounts counts;
  for (std::uint64_t seed = 1;
       seed <= 100 && std::min({counts.pauses, counts.taken_back, counts.reservations}) == 0;
       ++seed) {
    weather_storm(seed, counts);
  }
  EXPECT_GT(counts.pauses, 0);
  EXPECT_GT(counts.taken_back, 0);
  EXPECT_GT(counts.reservations, 0);
}

TEST(Storm, CatchesADispatcherThatLetsAWideJobStarve) {
  EXPECT_TRUE(is_caught(Defect::keeps_no_room, "starved"));
}

TEST(Storm, CatchesABrokerThatAcknowledgesBeforeItStores) {
  EXPECT_TRUE(is_caught(Defect::acknowledges_before_storing, "was accepted, and is lost"));
}

TEST(Storm, CatchesABrokerThatForgetsOutcomesWhenItRestarts) {
  EXPECT_TRUE(is_caught(Defect::forgets_outcomes, "has two outcomes"));
}

TEST(Storm, CatchesABrokerWhoseAttemptsIdsRepeatAfterARestore) {
  EXPECT_TRUE(is_caught(Defect::repeats_attempt_ids, "another command"));
}

TEST(Storm, CatchesABrokerThatForgetsHoldsWhenItRestarts) {
  EXPECT_TRUE(is_caught(Defect::forgets_holds, "started while it was held"));
}

TEST(Storm, CatchesABrokerThatForgetsItsWorkersWhenItRestarts) {
  StormCounts counts;
  std::string complaints;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    complaints += weather_pool_storm(seed, counts, Defect::forgets_workers).value_or("");
  }
  EXPECT_THAT(complaints, ::testing::HasSubstr("too many workers"));
  EXPECT_THAT(complaints, ::testing::HasSubstr("past its cap"));
}

TEST(Storm, CatchesAResourceThatOverstatesItsMemory) {
  EXPECT_TRUE(is_caught(Defect::overstates_memory, "exceeded the memory"));
}

TEST(Storm, CatchesABrokerThatNeverRenewsItsLeases) {
  // These seeds lose frames on links that stay up, and have no flood, which takes long.
  EXPECT_TRUE(is_caught(Defect::never_renews, "never finished", 5, 6));
}

}  // namespace
}  // namespace gridq::testing
