// What the dispatcher expects of a task, from the history of its name.
#include "broker/dispatch/estimator.hpp"

#include <gtest/gtest.h>

#include <functional>

namespace gridq::testing {
namespace {

struct Estimates : ::testing::Test {
  void ran(const std::string& name, double seconds, const std::string& resource = "r",
           HistoryRecord record = {}) {
    record.name = name;
    record.usage.wall = Duration{seconds};
    record.resource = resource;
    estimator.recall(record);
  }

  double time_of(const JobView& job, const std::string& name = "r") const {
    const ResourceView place{.name = name, .id = agent_id(name)};
    return estimator.estimate(estimator.prospect_of(job), job, place).cpu.value();
  }

  /// For a job of 50 bytes, after 60 of 1 to 100 bytes.
  double predicted_after(const std::function<double(double size)>& time) {
    for (int i = 0; i < 60; ++i) {
      const Bytes size{1 + random.below(100)};
      ran("job", time(size.real()), "r", {.data_size = size});
    }
    return time_of({.terms = {.name = "job"}, .data_size = Bytes{50}});
  }

  Random random{1};
  Estimator estimator{PolicySettings{}};
  const ResourceView resource{.name = "r", .id = agent_id("r")};
};

TEST_F(Estimates, BelongToTheNameWhateverItsClass) {
  ran("quick", 2, "r", {.class_name = "untimed"});
  ran("slow", 500, "r", {.class_name = "untimed"});
  EXPECT_NEAR(time_of({.terms = {.name = "quick", .job_class = ClassId{0}}}), 2, 1e-9);
  EXPECT_NEAR(time_of({.terms = {.name = "slow", .job_class = ClassId{1}}}), 500, 1e-9);
  EXPECT_FALSE(estimator.prospect_of({.terms = {.name = "new"}}).known);
}

TEST_F(Estimates, WhatOneProgramShowsOfAResourceHoldsForAnother) {
  for (int i = 0; i < 20; ++i) {
    ran("one", 1, "fast");
    ran("one", 4, "slow");
  }
  ran("other", 100, "fast");
  EXPECT_NEAR(time_of({.terms = {.name = "one"}}, "slow"), 4, 0.2);
  EXPECT_NEAR(time_of({.terms = {.name = "other"}}, "slow"), 350, 60);
}

TEST_F(Estimates, JobsThatAskForTheSameAreMoreAlike) {
  for (int i = 0; i < 10; ++i) {
    ran("job", 10, "r", {.time_limit = Duration{60}});
    ran("job", 1000, "r", {.time_limit = Duration{3600}});
  }
  EXPECT_NEAR(time_of({.terms = {.name = "job", .time_limit = Duration{60}}}), 10, 0.1);
  EXPECT_NEAR(time_of({.terms = {.name = "job", .time_limit = Duration{3600}}}), 1000, 10);
  EXPECT_NEAR(time_of({.terms = {.name = "job", .time_limit = Duration{5}}}), 5, 0.1);
}

TEST_F(Estimates, GrowWhenATaskOutlastsThemAndNeverShrinkByAFailure) {
  ran("job", 10);
  const JobView job{.terms = {.name = "job"}};
  const Placed attempt{.job = &job, .resource = &resource};
  estimator.on_result(attempt, {.ending = {Ending::Kind::exited, 1}, .usage = {Duration{0.1}}});
  EXPECT_NEAR(time_of(job), 10, 1e-9);
  estimator.on_progress(attempt, Duration{1000});
  EXPECT_GT(time_of(job), 50);
}

TEST_F(Estimates, MemoryIsTheRecentPeak) {
  ran("job", 1, "r", {.usage = {.peak_memory = Bytes{1000}}});
  ran("job", 1, "r", {.usage = {.peak_memory = Bytes{10}}});
  EXPECT_EQ(estimator.prospect_of({.terms = {.name = "job"}}).memory, Bytes{700});
}

TEST_F(Estimates, GoByTheSizeOfTheInputWhereThatTellsMore) {
  EXPECT_NEAR(predicted_after([](double size) { return 2 * size; }), 100, 1e-6);
}

TEST_F(Estimates, IgnoreTheSizeOfTheInputWhereItTellsNothing) {
  predicted_after([&](double /*size*/) { return random.lognormal(100, 1); });
  EXPECT_EQ(estimator.prospect_of({.terms = {.name = "job"}}).curves, nullptr);
}

TEST_F(Estimates, IgnoreTheSizeOfTheInputIfPredictionIsOff) {
  estimator = Estimator{PolicySettings{.prediction = false}};
  predicted_after([](double size) { return 2 * size; });
  EXPECT_EQ(estimator.prospect_of({.terms = {.name = "job"}}).curves, nullptr);
}

}  // namespace
}  // namespace gridq::testing
