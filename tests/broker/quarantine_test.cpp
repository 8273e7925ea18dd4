#include "broker/quarantine.hpp"

#include <gtest/gtest.h>

namespace gridq {
namespace {

class QuarantineTest : public ::testing::Test {
 protected:
  QuarantineTest() {
    for (const char* name : {"a", "b", "c", "d"}) {
      roster.named(name).reachable = true;
    }
  }

  /// Of a job of its own, unless one is named.
  void report(const char* resource, bool failed, std::uint64_t job = 0) {
    now = now + Duration{0.01};
    const JobView view{.id = JobId{job > 0 ? job : ++last_job}};
    quarantine.on_outcome(roster.named(resource), {.job = &view, .sent = now - Duration{0.01}},
                          failed, now);
  }

  void fail_while_d_succeeds(const char* resource, int times, std::uint64_t job = 0) {
    for (int i = 0; i < times; ++i) {
      report("d", false, job);
      report(resource, true, job);
    }
  }

  bool is_aside(const char* resource) { return roster.named(resource).aside_until.has_value(); }
  std::size_t candidates() const { return roster.candidates({}, {}, {}).size(); }

  Roster roster{1};
  Quarantine quarantine{roster};
  Time now;
  std::uint64_t last_job = 1000;
};

TEST_F(QuarantineTest, SetsAsideAFailingResourceForALimitedTime) {
  fail_while_d_succeeds("a", 2);
  EXPECT_FALSE(is_aside("a"));
  fail_while_d_succeeds("a", 1);
  EXPECT_EQ(roster.named("a").aside_reason, "3 of its last 3 jobs failed");
  EXPECT_EQ(candidates(), 3U);
  EXPECT_EQ(quarantine.review(now), now + Duration{30});
  EXPECT_EQ(quarantine.review(now + Duration{30}), never);
  EXPECT_EQ(candidates(), 4U);
}

TEST_F(QuarantineTest, EachRelapseDoublesTheTermUpToALimit) {
  fail_while_d_succeeds("a", 3);
  for (const double term : {60, 120, 240, 480, 480}) {
    now = quarantine.review(now);
    quarantine.review(now);
    fail_while_d_succeeds("a", 1);
    EXPECT_EQ(quarantine.review(now), now + Duration{term});
  }
}

TEST_F(QuarantineTest, ActsBeforeAnySuccessIfTasksLastElsewhere) {
  roster.count_attempt(roster.named("b"), {}, true, now);
  for (int i = 0; i < 12; ++i) {
    report("a", true, 7);
  }
  EXPECT_TRUE(is_aside("a"));
}

TEST_F(QuarantineTest, AJobThatFailsEverywhereBlamesNoResource) {
  for (int i = 0; i < 50; ++i) {
    for (const char* resource : {"a", "a", "a", "a", "b"}) {
      report(resource, true, 7);
    }
    report("d", false);
  }
  EXPECT_EQ(roster.named("a").times_aside + roster.named("b").times_aside, 0U);
}

TEST_F(QuarantineTest, PardonsAResourceOnceTheJobFailsElsewhereToo) {
  for (int i = 0; i < 3; ++i) {
    report("d", false);
    report("a", true, 7);
  }
  ASSERT_TRUE(is_aside("a"));
  report("b", true, 7);
  EXPECT_FALSE(is_aside("a"));
}

TEST_F(QuarantineTest, BadJobsThatAllWentToOneResourceDoNotBlameIt) {
  report("d", false);
  for (int i = 0; i < 20; ++i) {
    report("a", true);
  }
  EXPECT_FALSE(is_aside("a"));
}

TEST_F(QuarantineTest, NeverTakesMoreThanHalfOfTheGrid) {
  for (const char* resource : {"a", "b", "c"}) {
    fail_while_d_succeeds(resource, 16);
  }
  EXPECT_EQ(candidates(), 2U);
}

TEST_F(QuarantineTest, AJobThatNoOtherCanRunStillGoesThere) {
  roster.named("a").capacity.tags = {"gpu"};
  fail_while_d_succeeds("a", 3);
  ASSERT_TRUE(is_aside("a"));
  EXPECT_EQ(roster.candidates({.tags = {"gpu"}}, {}, {}).size(), 1U);
}

}  // namespace
}  // namespace gridq
