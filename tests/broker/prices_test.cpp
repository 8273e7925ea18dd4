// What a broker charges a task, and what it tells of programs and machines.
#include "broker/placement/prices.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "agents/learning/footprint.hpp"
#include "agents/learning/knowledge.hpp"
#include "broker/track_record.hpp"

namespace gridq::testing {
namespace {

const Prices::Use half_full{
    .core_time = Duration{100}, .crowd = 0.5, .speed = 2, .shortest = Duration{40}};

TEST(Prices, ALearnedPriceRisesWithTheCrowdAndFadesInSilence) {
  Prices prices{std::nullopt};
  const ResourceView resource;
  EXPECT_EQ(prices.charge(resource, half_full, Time{}), Duration{});
  prices.on_result(resource, 0.7, Time{0});
  prices.on_result(resource, 0.1, Time{5});
  EXPECT_DOUBLE_EQ(prices.charge(resource, half_full, Time{5}).value(), 100 * 0.1 * 0.25 * 40);
  EXPECT_DOUBLE_EQ(prices.charge(resource, half_full, Time{1005}).value(), 100 / std::exp(1));
  Prices::Use crowded = half_full;
  crowded.crowd = 3;
  EXPECT_DOUBLE_EQ(prices.charge(resource, crowded, Time{5}).value(), 100 * 0.1 * 3 * 40);
}

TEST(Prices, TheFixedRuleIgnoresWhatAResourceSays) {
  for (const double factor : {0.0, 3.0}) {
    Prices prices{factor};
    prices.on_result({}, 9, Time{});
    EXPECT_DOUBLE_EQ(prices.charge({}, half_full, Time{}).value(), factor * 100 * 0.5 * 2);
  }
}

TEST(Prices, ATaskWithADeadlinePaysWithinBoundsAndLessWhenDeadlinesAreMissed) {
  Prices prices{1};
  Prices::Use use = half_full;
  use.has_deadline = true;
  use.crowd = 9;
  EXPECT_DOUBLE_EQ(prices.charge({}, use, Time{}).value(), 5 * 40);
  use.crowd = 0.5;
  for (int i = 0; i < 50; ++i) {
    prices.on_deadline(i == 0);
  }
  EXPECT_NEAR(prices.charge({}, use, Time{}).value(), 50, 1e-9);
}

TEST(Prices, ATaskPaysForTheLargestShareThatItTakes) {
  const Capacity capacity{.cores = 16, .memory = Bytes{1000}, .gpus = 2};
  EXPECT_EQ(footprint_of({.cpus = 3}, capacity), 3);
  EXPECT_EQ(footprint_of({.cpus = 3, .gpus = 1}, capacity), 8);
  EXPECT_EQ(footprint_of({.memory = Bytes{750}}, capacity), 12);
}

TEST(TrackRecord, IsShownByProgramAndMachine) {
  TrackRecord record;
  for (const double seconds : {2, 4, 6}) {
    record.add("sort", "big", true, {.wall = Duration{seconds}});
  }
  record.add("sort", "big", false, {.wall = Duration{100}});
  record.add("sort", "old", false, {});
  record.on_price("big", 0.01);
  Learned learned{"main"};
  record.save(learned);
  EXPECT_THAT(
      describe_learned(to_text(learned)),
      ::testing::ContainsRegex("sort +big +4s +25% +4\nsort +old +- +100% +1\n.*big +0.60\n"));
}

TEST(TrackRecord, KeepsOnlyTheProgramsThatRanLast) {
  TrackRecord record;
  Learned learned;
  for (int i = 0; i < 10'000; ++i) {
    record.add("p" + std::to_string(i), "r", true, {});
    if (i % 2500 == 0) {
      record.save(learned);
    }
  }
  record.save(learned);
  EXPECT_LE(pairings_in(learned).size(), 2000U);
  EXPECT_TRUE(learned.tables.contains("runs of p9999"));
}

}  // namespace
}  // namespace gridq::testing
