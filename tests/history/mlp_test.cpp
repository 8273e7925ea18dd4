#include "history/models/mlp.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

namespace gridq::models {
namespace {

using ::testing::ElementsAre;
using ::testing::ElementsAreArray;

Rows normal_rows(std::size_t width, std::size_t count, Random& random) {
  Rows rows{width, count};
  for (double& value : rows.values()) {
    value = random.normal();
  }
  return rows;
}

std::vector<double> listed(std::span<const double> values) {
  return {values.begin(), values.end()};
}

void expect_slopes_match_differences(Mlp mlp, const Rows& inputs, const Rows& targets) {
  constexpr double nudge = 1e-6;
  constexpr double decay = 0.01;
  const std::vector<double> slopes = mlp.gradient(inputs, targets, decay).slopes;
  for (std::size_t at = 0; at < slopes.size(); ++at) {
    const double weight = mlp.weights()[at];
    mlp.weights()[at] = weight + nudge;
    const double above = mlp.gradient(inputs, targets, decay).loss;
    mlp.weights()[at] = weight - nudge;
    const double below = mlp.gradient(inputs, targets, decay).loss;
    mlp.weights()[at] = weight;
    EXPECT_NEAR(slopes[at], (above - below) / (2 * nudge), 1e-7) << "weight " << at;
  }
}

TEST(Mlp, EvaluatesAHandComputedNetwork) {
  // The hidden units are max(0, x + 2y) and max(0, 1 - x); the output is 3a + 4b + 5.
  const Mlp mlp = Mlp::load("values 3 2 2 1  1 -1 2 0 0 1  3 4 5");
  Rows inputs{2};
  inputs.add({2, 1});
  inputs.add({-3, 1});
  EXPECT_THAT(listed(mlp.evaluate(inputs).values()), ElementsAre(17, 21));
}

TEST(Mlp, TheGradientOfTheSquaredErrorMatchesFiniteDifferences) {
  Random random{1};
  Rows targets = normal_rows(2, 7, random);
  targets[3][1] = std::numeric_limits<double>::quiet_NaN();
  const Rows inputs = normal_rows(3, 7, random);
  expect_slopes_match_differences({{3, 5, 4, 2}, Mlp::Output::values, random}, inputs, targets);
}

TEST(Mlp, TheGradientOfTheCrossEntropyMatchesFiniteDifferences) {
  Random random{2};
  Rows targets{3, 7};
  for (std::size_t row = 0; row < targets.size(); ++row) {
    targets[row][random.below(3)] = 1;
  }
  const Rows inputs = normal_rows(4, 7, random);
  expect_slopes_match_differences({{4, 6, 3}, Mlp::Output::classes, random}, inputs, targets);
}

TEST(Mlp, LearnsExclusiveOr) {
  Random random{3};
  Rows inputs{2};
  Rows targets{2};
  for (const double x : {-1, 1}) {
    for (const double y : {-1, 1}) {
      inputs.add({x, y});
      targets.add({x == y ? 1.0 : 0.0, x == y ? 0.0 : 1.0});
    }
  }
  Mlp mlp{{2, 8, 2}, Mlp::Output::classes, random};
  mlp.train(inputs, targets, {.epochs = 150, .batch = 3, .rate = 0.03}, random);
  EXPECT_THAT(listed(mlp.evaluate(inputs).values()),
              ::testing::Pointwise(::testing::DoubleNear(0.05), listed(targets.values())));
}

TEST(Mlp, FitsACurveAndOneSeedGivesOneNetwork) {
  const auto fit = [] {
    Random random{4};
    const Rows inputs = normal_rows(1, 64, random);
    Rows targets{1};
    for (const double x : inputs.values()) {
      targets.add({std::abs(x)});
    }
    Mlp mlp{{1, 8, 1}, Mlp::Output::values, random};
    EXPECT_LT(mlp.train(inputs, targets, {.epochs = 60, .batch = 16, .rate = 0.02}, random), 0.002);
    return mlp.save();
  };
  EXPECT_EQ(fit(), fit());
}

TEST(Mlp, LoadsExactlyWhatWasSavedAndRefusesTheRest) {
  Random random{5};
  const Mlp mlp{{3, 4, 2}, Mlp::Output::classes, random};
  const Mlp loaded = Mlp::load(mlp.save());
  EXPECT_EQ(loaded.output(), Mlp::Output::classes);
  EXPECT_THAT(listed(loaded.weights()), ElementsAreArray(listed(mlp.weights())));
  for (const char* text : {"", "tree 2 1 1 0 0", "values 1 1", "values 2 1 1 0", "values 2 0 1 0",
                           "values 2 1 1 0 nan", "values 2 1 1 0 0 0", "values 2 99999 99999 1"}) {
    EXPECT_THROW(Mlp::load(text), InputError) << text;
  }
}

}  // namespace
}  // namespace gridq::models
