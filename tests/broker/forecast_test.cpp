// Forecasts against what then happens.
#include <gmock/gmock.h>

#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {
namespace {

using Basis = EndForecast::Basis;

struct Forecasts : ::testing::Test, FakeGrid {
  Forecasts() { settings.policy = {.forecast = true}; }

  /// The job's name says how many seconds each of its tasks takes.
  JobId add(int seconds, std::uint32_t tasks, JobTerms terms = {}) {
    terms.name = std::to_string(seconds);
    terms.tasks = {{1, tasks}};
    return submit(terms, {.takes = Duration{1.0 * seconds}});
  }

  void teach(std::initializer_list<int> lengths) {
    for (const int seconds : lengths) {
      end_of(add(seconds, 4));
    }
  }

  Forecaster& forecaster() { return *broker().forecaster(); }

  EndForecast of(JobId job) {
    forecaster().refresh();
    return forecaster().of(*broker().open_job(job));
  }

  /// From now.
  double end_of(JobId job) {
    const Time start = now();
    while (broker().open_job(job) != nullptr) {
      run_for(100_ms);
    }
    return (now() - start).value();
  }

  /// They are given in the order in which they should end.
  void expect_as_forecast(const std::vector<JobId>& jobs, double share = 0.03) {
    std::vector<double> expected;
    expected.reserve(jobs.size());
    for (const JobId job : jobs) {
      expected.push_back(of(job).end.value());
    }
    double passed = 0;
    for (std::size_t i = 0; i < jobs.size(); ++i) {
      passed += end_of(jobs[i]);
      EXPECT_NEAR(expected[i], passed, share * passed + 0.3) << "job " << i;
    }
  }
};

TEST(Skyline, FindsTheFirstGapThatIsLongEnoughAndFillsAroundBookings) {
  Skyline free{{4, 100}};
  free.book({1, 80}, 0_s, 10_s);
  free.book({4}, 20_s, 30_s);
  EXPECT_EQ(free.gap_for({1, 10}, 0_s, 5_s).slots, 2);
  EXPECT_EQ(free.gap_for({1, 50}, 0_s, 10_s).start, 10_s);
  EXPECT_EQ(free.gap_for({1, 50}, 0_s, 11_s).start, 30_s);
  EXPECT_EQ(free.gap_for({5}, 0_s, 1_s).start, forever);
  Duration work = 25_s;
  EXPECT_EQ(free.fill(3, 0_s, forever, work), 35_s);
}

TEST_F(Forecasts, WithoutAHistorySaySoAndSharpenAsTheFirstTasksEnd) {
  star({"a"}, {.cores = 2});
  const JobId job = add(5, 40, {.deadline = 10_s});
  EXPECT_EQ(of(job).basis, Basis::no_history);
  EXPECT_FALSE(of(job).at_risk);
  run_for(2_s);
  EXPECT_TRUE(of(job).at_risk) << "twenty rounds of over two seconds";
  run_for(4_s);
  const EndForecast early = of(job);
  EXPECT_NEAR(early.end.value(), 94, 3);
  run_for(30_s);
  const EndForecast later = of(job);
  EXPECT_TRUE(later.is_overdue());
  EXPECT_LT(later.latest / later.earliest, early.latest / early.earliest);
}

TEST_F(Forecasts, OfAHopelessDeadlineSayHowMuchRoomWouldMeetIt) {
  star({"a"}, {.cores = 2});
  teach({5});
  const auto preview = [&](Duration deadline) {
    return forecaster().preview({.name = "5", .deadline = deadline, .tasks = {{1, 40}}});
  };
  EXPECT_TRUE(preview(10_s).at_risk);
  EXPECT_EQ(preview(10_s).more_slots, 18);
  EXPECT_EQ(preview(52_s).more_slots, 2);
  EXPECT_EQ(preview(3_s).more_slots, 0) << "one task takes longer";
  EXPECT_FALSE(preview(200_s).at_risk);
}

TEST_F(Forecasts, FollowTheOrderInWhichShorterJobsPassAndDependantsWait) {
  star({"a", "b"}, {.cores = 2});
  teach({2, 10});
  const JobId large = add(10, 40);
  run_for(1_s);
  const JobId after = add(2, 4, {.after = {large}});
  const JobId small = add(2, 20);
  expect_as_forecast({small, large, after}, 0.06);
}

TEST_F(Forecasts, CountOnPausesForAPressingJob) {
  star({"a"}, {.cores = 2});
  teach({5, 300});
  const JobId bulk = add(300, 2);
  run_for(10_s);
  const Duration previewed =
      forecaster().preview({.name = "5", .deadline = 60_s, .tasks = {{1, 16}}}).end;
  const JobId urgent = add(5, 16, {.deadline = 60_s});
  EXPECT_NEAR(previewed.value(), 40, 1);
  expect_as_forecast({urgent, bulk});
}

TEST_F(Forecasts, KnowThatALateJobFallsBehindADeadlineThatCanStillBeMet) {
  star({"a"}, {.cores = 2});
  teach({5});
  const JobId hopeless = add(5, 40, {.deadline = 10_s});
  const JobId feasible = add(5, 4, {.deadline = 60_s});
  EXPECT_FALSE(of(feasible).at_risk);
  expect_as_forecast({feasible, hopeless}, 0.25);
}

TEST_F(Forecasts, KeepToMemoryAndSayWhatCannotStart) {
  star({"a"}, {.cores = 8, .memory = Bytes{1000}});
  teach({5});
  const JobId stuck = add(5, 1, {.deadline = 900_s, .requirements = {.tags = {"gpu"}}});
  const JobId behind = add(5, 1, {.after = {stuck}});
  EXPECT_TRUE(of(stuck).at_risk);
  EXPECT_EQ(of(stuck).basis, Basis::stuck);
  EXPECT_EQ(of(behind).basis, Basis::stuck);
  expect_as_forecast({add(5, 12, {.requirements = {.needs = {.memory = Bytes{300}}}})});
}

TEST_F(Forecasts, KeepToALimitAndToAnEarliestStart) {
  star({"a", "b"}, {.cores = 4});
  teach({5});
  const JobId limited = add(5, 30, {.max_running = 3});
  expect_as_forecast({add(5, 5, {.not_before = 20_s}), limited});
}

TEST_F(Forecasts, PutTasksBehindThoseThatTheyWaitFor) {
  star({"a"}, {.cores = 2});
  teach({2, 10});
  const JobId first = add(10, 8);
  expect_as_forecast({add(2, 8, {.after_each = {first}})}, 0.1);
}

TEST_F(Forecasts, KnowThatUsersShareTheGrid) {
  star({"a", "b"}, {.cores = 2});
  teach({5});
  const JobId anns = add(5, 400, {.user = "ann"});
  run_for(1_s);
  expect_as_forecast({add(5, 120, {.user = "bob"}), anns}, 0.1);
}

TEST_F(Forecasts, AddUpForAQueueThatIsTooLongToBookTaskByTask) {
  star({"a", "b"}, {.cores = 2});
  teach({10});
  JobId last{};
  for (int job = 0; job < 6000; ++job) {
    last = add(10, 50);
    forecaster().promise(*broker().open_job(last));
  }
  constexpr double all_work = 6000 * 50 * 10 / 4.0;
  EXPECT_NEAR(of(last).end.value(), all_work, 0.02 * all_work) << "by the latest rehearsal";
  run_for(300_s);
  EXPECT_NEAR(of(last).end.value(), all_work, 0.02 * all_work) << "by a new one";
}

TEST(Calibration, WidensAnIntervalUntilItHoldsAsOftenAsItClaims) {
  Calibration calibration;
  Random random{1};
  for (std::uint64_t job = 1; job <= 3000; ++job) {
    calibration.expect(JobId{job}, {100_s, 0.02}, Time{});
    calibration.on_closed(JobId{job}, true, Time{90.0 + static_cast<double>(random.below(200))});
  }
  const ForecastScore& score = calibration.score();
  EXPECT_NEAR(static_cast<double>(score.held) / 3000, EndForecast::confidence, 0.03);
  EXPECT_NEAR(score.median_error(), 0.47, 0.03);
}

}  // namespace
}  // namespace gridq::testing
