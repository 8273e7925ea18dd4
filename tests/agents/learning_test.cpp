#include <gtest/gtest.h>

#include <cmath>

#include "agents/learning/learner.hpp"
#include "agents/learning/q_lambda.hpp"
#include "agents/learning/smart.hpp"

namespace gridq {
namespace {

Action cell(Feature feature) { return {0, {feature}}; }

/// A step from one cell of a table to a state whose only action is the cell `next`.
void learn(UpdateRule& rule, Values& values, Feature taken, double reward, Feature next,
           double seconds = 1, bool greedy = true) {
  const std::array actions{cell(next)};
  rule.learn({cell(taken), greedy, reward, Duration{seconds}, actions}, values);
}

const LearnerSettings by_hand{.alpha = 0.5, .gamma = 0.9, .lambda = 0.5};

TEST(QLambda, MovesEveryTracedPairByItsShareOfTheError) {
  QLambda rule{by_hand};
  Values values;
  values.add(2, 10);
  learn(rule, values, 0, 2, 1);  // δ = 2.
  EXPECT_DOUBLE_EQ(values.weight(0), 1);

  learn(rule, values, 1, -1, 2);  // δ = -1 + 0.9 · 10 = 8, and the first trace is 0.45.
  EXPECT_DOUBLE_EQ(values.weight(1), 4);
  EXPECT_DOUBLE_EQ(values.weight(0), 1 + 4 * 0.45);

  learn(rule, values, 2, 0, 3);  // δ = -10.
  EXPECT_DOUBLE_EQ(values.weight(2), 5);
  EXPECT_DOUBLE_EQ(values.weight(1), 4 - 5 * 0.45);
  EXPECT_DOUBLE_EQ(values.weight(0), 2.8 - 5 * 0.45 * 0.45);
}

TEST(QLambda, ATraceIsReplacedAndNotAddedTo) {
  QLambda rule{by_hand};
  Values values;
  learn(rule, values, 0, 0, 0);
  learn(rule, values, 0, 2, 1);
  EXPECT_DOUBLE_EQ(values.weight(0), 1);
}

TEST(QLambda, AnExploringActionCutsTheTraces) {
  QLambda rule{by_hand};
  Values values;
  learn(rule, values, 0, 0, 1);
  learn(rule, values, 1, 2, 2, 1, false);
  EXPECT_DOUBLE_EQ(values.weight(1), 1);
  EXPECT_DOUBLE_EQ(values.weight(0), 0);
}

TEST(QLambda, LooksAheadToTheBestActionAndCountsPriors) {
  QLambda rule{by_hand};
  Values values;
  const std::array next{Action{-3, {5}}, Action{2, {6}}};
  rule.learn({Action{0.8, {0, 1}}, true, 1, Duration{1}, next}, values);  // δ = 1 + 1.8 - 0.8.
  EXPECT_DOUBLE_EQ(values.weight(0), 1);
  EXPECT_DOUBLE_EQ(values.weight(1), 1);
}

TEST(Smart, ChargesEachStepTheAverageRewardOfItsTime) {
  Smart rule{by_hand};
  Values values;
  values.add(1, 4);
  learn(rule, values, 0, 6, 1, 2);  // ρ = 3, and the error is 6 - 3 · 2 + 4.
  EXPECT_DOUBLE_EQ(rule.reward_rate(), 3);
  EXPECT_DOUBLE_EQ(values.weight(0), 2);

  learn(rule, values, 1, 1, 0, 5);
  const double rho = (6 * 0.999 + 1) / (2 * 0.999 + 5);
  EXPECT_DOUBLE_EQ(rule.reward_rate(), rho);
  EXPECT_NEAR(values.weight(1), 4 + 0.5 * (1 - rho * 5 + 2 - 4), 1e-12);
}

TEST(Smart, ExploringStepsLeaveTheAverageRewardAlone) {
  Smart rule{by_hand};
  Values values;
  learn(rule, values, 0, 6, 1, 2);
  learn(rule, values, 1, -100, 0, 1, false);
  EXPECT_DOUBLE_EQ(rule.reward_rate(), 3);
  EXPECT_LT(values.weight(1), 0);
}

TEST(Smart, StepsThatTakeNoTimeAreSafe) {
  Smart rule{by_hand};
  Values values;
  learn(rule, values, 0, -1, 1, 0);
  EXPECT_DOUBLE_EQ(values.weight(0), -0.5);
}

TEST(Learner, ChoosesByBoltzmannAboveAFloorOfExploration) {
  Learner learner = make_learner<Smart>({.alpha = 0, .exploration = 0.3}, std::log(3), Random{1});
  std::array<double, 3> shares{};
  for (int round = 0; round < 20'000; ++round) {
    shares.at(learner.decide({{1, {0}}, {0, {1}}, {-100, {2}}}, Time{})) += 1.0 / 20'000;
  }
  EXPECT_NEAR(shares[0], 0.7 * 0.75 + 0.1, 0.01);
  EXPECT_NEAR(shares[1], 0.7 * 0.25 + 0.1, 0.01);
  EXPECT_NEAR(shares[2], 0.1, 0.01);
}

TEST(Learner, LateRewardsGoToTheirOwnDecisionsAndLostOnesTimeOut) {
  Learner learner = make_learner<QLambda>({.alpha = 1, .gamma = 0, .reward_met = 1}, 1, Random{1});
  for (const Feature feature : {0U, 1U, 2U}) {
    learner.decide({cell(feature)}, Time{1.0 * feature});
    learner.expect(Ticket{feature}, Time{10});
  }
  learner.expect(Ticket{9}, Time{10});
  learner.pay(Ticket{9}, spent_by_failure);
  learner.pay(Ticket{2}, 0);
  learner.pay(Ticket{1}, spent_by_failure);
  learner.decide({cell(3)}, Time{3});
  learner.decide({cell(3)}, Time{4});
  EXPECT_EQ(learner.values().weight(1), 0);  // It waits for the first decision's reward.

  learner.decide({cell(3)}, Time{11});
  // Each counts by how far it is from the mean of those paid so far.
  EXPECT_DOUBLE_EQ(learner.values().weight(1), -2.0 / 3);
  EXPECT_DOUBLE_EQ(learner.values().weight(2), 1);
  EXPECT_FALSE(learner.pay(Ticket{0}, 0));
}

/// What an action does: it pays 1 for each of its tries that succeeds, as nine in ten do.
struct Move {
  std::size_t to = 0;
  int tries = 0;
  double seconds = 1;
};

/// For each state, its two actions.
using Process = std::vector<std::array<Move, 2>>;

template <class Rule>
std::vector<int> policy_learned(const Process& process, std::uint64_t seed) {
  const LearnerSettings settings{
      .alpha = 0.02, .gamma = 0.9, .exploration = 0.2, .reward_met = 1, .reward_missed = 0};
  Learner learner = make_learner<Rule>(settings, 20, Random{seed});
  Random luck{seed, "luck"};
  const auto feature = [](std::size_t state, std::size_t action) {
    return static_cast<Feature>(2 * state + action);
  };
  Time now;
  std::size_t state = 0;
  for (int step = 0; step < 15'000; ++step) {
    const Move& move =
        process[state].at(learner.decide({cell(feature(state, 0)), cell(feature(state, 1))}, now));
    for (int attempt = 0; attempt < move.tries; ++attempt) {
      learner.pay_latest(luck.chance(0.9) ? 0 : spent_by_failure);
    }
    now = now + Duration{move.seconds};
    state = move.to;
  }
  std::vector<int> policy;
  for (state = 0; state < process.size(); ++state) {
    const Values& values = learner.values();
    policy.push_back(values.weight(feature(state, 1)) > values.weight(feature(state, 0)) ? 1 : 0);
  }
  return policy;
}

template <class Rule>
void expect_optimum(const Process& process, const std::vector<int>& optimum) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    EXPECT_EQ(policy_learned<Rule>(process, seed), optimum) << "seed " << seed;
  }
}

// Going back pays 1 a step at once. Walking on pays nothing twice and then 9, which is 3 a step.
const Process walk{{{{0, 1}, {1, 0}}}, {{{0, 1}, {2, 0}}}, {{{0, 1}, {0, 9}}}};

TEST(Optimum, QLambdaGivesUpASmallRewardNowForALargeOneLater) {
  expect_optimum<QLambda>(walk, {1, 1, 1});
}

TEST(Optimum, SmartGivesUpASmallRewardNowForALargeOneLater) {
  expect_optimum<Smart>(walk, {1, 1, 1});
}

// In each state action 1 pays more a step. In the first it takes so long that it pays less a
// second: {0, 1} earns 5 in 3 s, {0, 0} 2 in 2 s, and {1, 1}, the best by steps, 7 in 12 s.
const Process errands{{{{1, 1, 1}, {1, 3, 10}}}, {{{0, 1, 1}, {0, 4, 2}}}};

TEST(Optimum, QLambdaPrefersRewardPerSecondToRewardPerStep) {
  expect_optimum<QLambda>(errands, {0, 1});
}

TEST(Optimum, SmartPrefersRewardPerSecondToRewardPerStep) {
  expect_optimum<Smart>(errands, {0, 1});
}

}  // namespace
}  // namespace gridq
