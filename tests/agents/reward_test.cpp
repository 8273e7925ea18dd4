// Graded rewards, and tables that start at zero.
#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "agents/learning/plain_table.hpp"
#include "agents/learning/q_lambda.hpp"
#include "agents/sharing/table.hpp"

namespace gridq {
namespace {

TEST(Rewards, FallWithLatenessBetweenTheTwoKeys) {
  const LearnerSettings keys{.reward_met = 2, .reward_missed = -8};
  EXPECT_DOUBLE_EQ(reward_for(0, keys), 2);
  EXPECT_DOUBLE_EQ(reward_for(0.5, keys), 1.5);
  EXPECT_DOUBLE_EQ(reward_for(1.5, keys), -6);
  EXPECT_DOUBLE_EQ(reward_for(3, keys), -7);
  EXPECT_DOUBLE_EQ(reward_for(spent_by_failure, keys), -8);
}

TEST(Rewards, WithoutAPriorArePositiveInTimeAndNegativeWhenLate) {
  EXPECT_DOUBLE_EQ(reward_for(0.25, {.prior = false}), 0.75);
  EXPECT_DOUBLE_EQ(reward_for(1.5, {.prior = false}), -0.5);
  EXPECT_DOUBLE_EQ(reward_for(spent_by_failure, {.prior = false}), -1);
}

TEST(Rewards, AMissCountsInFullUntilItsGradeReplacesIt) {
  Learner learner = make_learner<QLambda>({.alpha = 1, .gamma = 0}, 1, Random{1});
  for (const Feature feature : {0U, 1U, 2U, 2U, 2U}) {
    learner.decide({Action{0, {feature}}}, Time{1.0 * feature});
    learner.expect(Ticket{feature}, Time{1.5});
    learner.miss(Ticket{feature});
    if (feature == 1) {
      learner.expect(Ticket{9}, Time{1.5});
      learner.pay(Ticket{9}, 0);
      learner.pay(Ticket{1}, 1.5);
    }
  }
  EXPECT_DOUBLE_EQ(learner.values().weight(0), -1);
  EXPECT_DOUBLE_EQ(learner.values().weight(1), -0.4);  // The mean of 0 and -0.8 is taken off.
}

/// How often, in 300 choices, it takes the worse of two actions.
int mistakes_of(PlainTable& table) {
  const Action good{0, {table.feature(PlainTable::Kind::action, 0, [] { return "good"; })}};
  const Action bad{0, {table.feature(PlainTable::Kind::action, 1, [] { return "bad"; })}};
  int mistakes = 0;
  for (int i = 0; i < 300; ++i) {
    const bool erred = table.learner().decide({good, bad}, Time{1.0 * i}) == 1;
    table.learner().add_to_latest(erred ? -1 : 0);
    mistakes += erred ? 1 : 0;
  }
  return mistakes;
}

TEST(PlainTable, StartsAtRandomAndDoesNotStartOverWhenItIsLoaded) {
  PlainTable first{make_learner<QLambda>({.prior = false}, PlainTable::beta, Random{1})};
  EXPECT_GT(mistakes_of(first), 90);
  for (int round = 0; round < 10; ++round) {
    mistakes_of(first);
  }
  LearnedTable saved;
  first.save(saved);
  PlainTable second{make_learner<QLambda>({.prior = false}, PlainTable::beta, Random{2})};
  second.load(saved);
  EXPECT_LT(mistakes_of(second), 8);
}

TEST(SharingFromZero, GivesAClassFiveFiftyOrNinetyFivePercentOfWhatIsReserved) {
  const AgentSettings settings{
      .policy = {.learner = {.prior = false}},
      .classes = Classes{{{.name = "a", .reserve = 0.6}, {.name = "b", .reserve = 0.2}}}};
  const auto sharing =
      built_in_sharings().make("smart", {settings, Allocation::reservation, Random{1}});
  const Load load{.classes = {{.jobs = 1}, {.jobs = 1}, {}, {}}};
  std::set<std::int64_t> percents;
  Shares shares(5);
  for (std::uint64_t i = 0; i < 50; ++i) {
    sharing->on_departure(Ticket{i}, never, load, Time{});
    sharing->apportion(load, shares);
    EXPECT_NEAR(shares[0] + shares[1], 0.8, 1e-12);
    percents.insert(std::lround(100 * shares[0] / 0.8));
  }
  EXPECT_EQ(percents, (std::set<std::int64_t>{5, 50, 95}));
}

}  // namespace
}  // namespace gridq
