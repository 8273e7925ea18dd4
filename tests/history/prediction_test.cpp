#include <gmock/gmock.h>

#include <cmath>
#include <functional>

#include "base/random.hpp"
#include "history/prediction/run_times.hpp"
#include "history/prediction/speeds.hpp"

namespace gridq::prediction {
namespace {

Bytes megabytes(double count) { return Bytes{static_cast<std::uint64_t>(count * 1e6)}; }

/// Sizes from 1 MB to 100 MB, and times with a lognormal error.
std::vector<Sample> samples_of(const std::function<double(double)>& time, double cv,
                               std::uint64_t seed = 1) {
  Random random{seed};
  std::vector<Sample> samples;
  for (int i = 0; i < 100; ++i) {
    const Bytes size = megabytes(std::pow(100, random.uniform()));
    samples.push_back({size, Duration{time(size.real() / 1e6) * random.lognormal(1, cv)}});
  }
  return samples;
}

TEST(Curve, FindsAnExactPolynomialAndItsDegree) {
  const std::vector<std::function<double(double)>> polynomials{
      [](double) { return 7; }, [](double x) { return 2 + 3 * x; },
      [](double x) { return 1 + x * x / 10; }, [](double x) { return 5 + x + x * x * x / 100; }};
  for (std::size_t degree = 0; degree < polynomials.size(); ++degree) {
    const Curve curve{samples_of(polynomials[degree], 0)};
    EXPECT_EQ(curve.degree(), degree);
    for (const double x : {2.0, 50.0, 300.0}) {
      EXPECT_NEAR(curve.at(megabytes(x)).value() / polynomials[degree](x), 1, 1e-6);
    }
  }
}

TEST(Curve, NoiseEarnsNoHigherDegree) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const Curve flat{samples_of([](double) { return 3; }, 0.3, seed)};
    EXPECT_EQ(flat.degree(), 0);
    EXPECT_LT(flat.r_squared(), 0.01);
    const Curve line{samples_of([](double x) { return x; }, 0.2, seed)};
    EXPECT_EQ(line.degree(), 1);
    EXPECT_GT(line.r_squared(), 0.8);
    EXPECT_NEAR(line.at(megabytes(1)).value(), 1, 0.2) << "small jobs count too";
  }
}

TEST(Curve, ItsFiguresComeFromLeavingEachSampleOut) {
  // The others' means are 4, 3.5 and 1.5, so the errors are -3, -1.5 and 4.5.
  const Curve curve{std::vector<Sample>{{{}, Duration{1}}, {{}, Duration{2}}, {{}, Duration{6}}}};
  EXPECT_DOUBLE_EQ(curve.at(megabytes(1)).value(), 3);
  EXPECT_NEAR(curve.spread().value(), std::sqrt(31.5 / 3), 1e-12);
  EXPECT_NEAR(curve.r_squared(), 1 - 31.5 / 14, 1e-12);
}

TEST(Curve, IsNeverNegativeAndNeverFallsPastItsSamples) {
  const Curve steep{samples_of([](double x) { return 10 * x - 9.9; }, 0)};
  EXPECT_GE(steep.at(Bytes{}), Duration{});
  const Curve arch{samples_of([](double x) { return x * (220 - x); }, 0)};
  EXPECT_GT(arch.at(megabytes(1000)), arch.at(megabytes(100)));
  const Curve lone{std::vector<Sample>{{megabytes(1), Duration{}}}};
  EXPECT_EQ(lone.at(megabytes(5)), Duration{});
}

TEST(RunTimes, KeepsNamesAndResourcesApart) {
  RunTimes times;
  for (const auto& [size, time] : samples_of([](double x) { return x; }, 0)) {
    times.add("zip", "fast", {size, time});
    times.add("zip", "slow", {size, time * 3});
    times.add("sum", "fast", {size, Duration{2}});
  }
  EXPECT_NEAR(times.predict("zip", "fast", megabytes(10))->value(), 10, 1e-6);
  EXPECT_NEAR(times.predict("zip", "slow", megabytes(10))->value(), 30, 1e-6);
  EXPECT_NEAR(times.predict("zip", "new", megabytes(10))->value(), 20, 1);
  EXPECT_NEAR(times.predict("sum", "fast", megabytes(10))->value(), 2, 1e-6);
  EXPECT_EQ(times.predict("other", "fast", megabytes(10)), std::nullopt);

  times.add("zip", "new", {megabytes(2), Duration{12}});
  EXPECT_NEAR(times.predict("zip", "new", megabytes(50))->value(), 300, 30);
}

TEST(RunTimes, FollowsAChangeOfSpeedWithinAFewJobs) {
  RunTimes times;
  const std::vector<Sample> samples = samples_of([](double x) { return x; }, 0);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    times.add("zip", "r", {samples[i].size, samples[i].time * (i < 88 ? 1 : 4)});
  }
  EXPECT_NEAR(times.predict("zip", "r", megabytes(10))->value(), 40, 6);
}

TEST(RunTimes, LeavesOutFailuresAndForgetsOldNames) {
  RunTimes times;
  times.add({.name = "broken", .state = TaskState::failed, .usage = {.wall = Duration{1}}});
  EXPECT_EQ(times.find("broken"), nullptr);
  for (int i = 0; i < 5000; ++i) {
    times.add({.name = std::to_string(i), .usage = {.wall = Duration{1}}});
  }
  EXPECT_EQ(times.find("0"), nullptr);
  EXPECT_EQ(times.predict("4999", "", {}), Duration{1});
}

/// A job of `size` seconds at speed 1, which got `share` of a core.
HistoryRecord ran_on(const std::string& resource, double size, double speed, double share) {
  return {.name = "job",
          .usage = {.wall = Duration{size / speed / share}, .cpu = Duration{size / speed}},
          .resource = resource};
}

TEST(Speeds, ComeFromTimesEvenWhenTheFastResourceGotTheLargeJobs) {
  Random random{1};
  std::vector<HistoryRecord> records;
  for (int i = 0; i < 400; ++i) {
    const double size = std::pow(100, random.uniform());
    const bool fast = random.chance(size > 10 ? 0.8 : 0.2);
    records.push_back(
        ran_on(fast ? "new" : "old", size * random.lognormal(1, 0.1), fast ? 1 : 0.4, 1));
    records.back().data_size = megabytes(size);
  }
  const auto speeds = relative_speeds(records);
  EXPECT_EQ(speeds.at("new"), 1);
  EXPECT_NEAR(speeds.at("old"), 0.4, 0.02);
}

TEST(Speeds, ComeFromTheShareOfACoreWhenTimesAreScattered) {
  Random random{1};
  std::vector<HistoryRecord> records;
  for (int i = 0; i < 30; ++i) {
    records.push_back(ran_on("free", random.lognormal(1, 1), 1, 1));
    records.push_back(ran_on("capped", random.lognormal(1, 1), 1, 0.25));
  }
  EXPECT_NEAR(relative_speeds(records).at("capped"), 0.25, 1e-9);
}

TEST(Speeds, AreEqualAfterOnlyAFewTinyJobs) {
  const std::vector records{ran_on("lucky", 0.01, 1, 1), ran_on("unlucky", 0.01, 1, 0.4)};
  EXPECT_EQ(relative_speeds(records).at("unlucky"), 1);
}

}  // namespace
}  // namespace gridq::prediction
