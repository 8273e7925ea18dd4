#include <gmock/gmock.h>
#include <zlib.h>

#include <cmath>

#include "sim/workload/synthetic.hpp"
#include "sim/workload/trace_file.hpp"
#include "tests/support/input_errors.hpp"
#include "tests/support/sandbox.hpp"

namespace gridq::sim {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

const std::string small_log = R"(; Computer: none
1 1000 5 60  4 -1 -1  8 100 -1 1 1 1 -1 -1 -1 -1 -1

2 1030 0 10 -1 -1 -1  2  -1 -1 1 1 1 -1 -1 -1 -1 -1
3 1020 0 2.5 1 -1 -1 -1  -1 -1 1 1 1 -1 -1 -1 -1 -1 ; Out of order.
4 1040 0  0  1 -1 -1  1  10 -1 0 1 1 -1 -1 -1 -1 -1
5 1050 0 -1  1 -1 -1  1  10 -1 5 1 1 -1 -1 -1 -1 -1
6 1060 0 10 -1 -1 -1 -1  10 -1 1 1 1 -1 -1 -1 -1 -1
7   -1 0 10  1 -1 -1  1  10 -1 1 1 1 -1 -1 -1 -1 -1
)";

struct Swf : ::testing::Test {
  Trace read(const std::string& bytes) const {
    box.write("log.swf", bytes);
    return read_trace(box.path() / "log.swf", {});
  }

  std::string refusal(const std::string& bytes) const {
    return testing::refusal_of([&] { read(bytes); });
  }

  std::string gzipped(const std::string& text) const {
    gzFile file = ::gzopen((box.path() / "packed").c_str(), "wb");
    ::gzputs(file, text.c_str());
    ::gzclose(file);
    return box.read("packed");
  }

  static void expect_small_log(const Trace& trace) {
    std::vector<std::tuple<std::string, double, double, double, int>> records;
    records.reserve(trace.records.size());
    for (const Trace::Record& record : trace.records) {
      records.emplace_back(record.id, record.submitted.value(),
                           std::get<Duration>(record.length).value(),
                           record.requested_time.value_or(Duration{}).value(), record.needs.cpus);
    }
    EXPECT_THAT(records, ElementsAre(FieldsAre("1", 0, 60, 100, 4), FieldsAre("3", 20, 2.5, 0, 1),
                                     FieldsAre("2", 30, 10, 0, 2)));
    EXPECT_THAT(trace.skipped, ElementsAre(Pair("no processors", 1), Pair("no run time", 2),
                                           Pair("no submit time", 1)));
  }

  testing::Sandbox box;
};

TEST_F(Swf, MinusOneIsAbsentAndSkippedRecordsAreCountedByReason) {
  expect_small_log(read(small_log));
}

TEST_F(Swf, GzipIsKnownByItsContents) { expect_small_log(read(gzipped(small_log))); }

TEST_F(Swf, IsReadAsWindowsAndSpreadsheetsSaveIt) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : small_log) {
    saved += letter == '\n' ? "\r\n" : std::string(1, letter == ' ' ? '\t' : letter);
  }
  expect_small_log(read(saved));
}

TEST_F(Swf, ABadRecordIsRefusedWithItsLine) {
  EXPECT_THAT(refusal("; c\n1 0 0 ten 1\n"), HasSubstr(R"(log.swf:2: field 4 is "ten")"));
  EXPECT_THAT(refusal("1 0 0 nan 1\n"), HasSubstr("log.swf:1: field 4"));
  EXPECT_THAT(refusal("1 0 0 10 1\n2 5 0"), AllOf(HasSubstr("log.swf:2"), HasSubstr("3 fields")));
}

TEST_F(Swf, AFileThatIsEmptyMissingOrCutShortIsRefused) {
  EXPECT_THAT(refusal("; Only a header.\n"), HasSubstr("no records"));
  EXPECT_THAT(refusal(gzipped(small_log).substr(0, 60)), HasSubstr("cut short"));
  EXPECT_THAT(testing::refusal_of([&] { read_trace(box.path() / "absent", {}); }),
              HasSubstr("No such file"));
}

std::vector<Arrival> all_of(Source&& source) {
  std::vector<Arrival> arrivals;
  while (const std::optional<Arrival> arrival = source.next()) {
    arrivals.push_back(*arrival);
  }
  return arrivals;
}

TEST_F(Swf, AReplayScalesArrivalsWorkAndDeadlines) {
  const WorkloadConfig workload{
      .from = Duration{100},
      .jobs = TraceJobs{.speed = Speed{10}, .arrival_scale = 0.5, .deadline_factor = 2}};
  const auto arrivals = all_of(TraceSource{workload, {}, read(small_log), Time{112}, Random{1}});
  ASSERT_EQ(arrivals.size(), 2);
  EXPECT_EQ(arrivals[0].terms.requirements.needs.cpus, 4);
  EXPECT_EQ(arrivals[0].program.work, Work{600});
  EXPECT_EQ(arrivals[0].terms.deadline, Duration{200});
  EXPECT_EQ(arrivals[1].time, Time{110});
}

TEST(Synthetic, HasTheRateMeanAndSpreadAskedFor) {
  const WorkloadConfig workload{
      .input = {Bytes{10}},
      .jobs = SyntheticJobs{Frequency{4}, {.mean = Work{100}, .cv = 0.5}, Work{3}}};
  const auto arrivals = all_of(SyntheticSource{workload, Time{10'000}, Random{1}});
  const auto count = static_cast<double>(arrivals.size());
  double mean = 0;
  double variance = 0;
  for (const Arrival& arrival : arrivals) {
    mean += arrival.program.work.value() / count;
    variance += std::pow(arrival.program.work.value() - 130, 2) / count;
  }
  EXPECT_NEAR(count, 40'000, 600);
  EXPECT_NEAR(mean, 100 + 3 * 10, 1);
  EXPECT_NEAR(std::sqrt(variance), 50, 1.5);
}

TEST(Synthetic, ABurstIsTheLastPartOfEachPeriod) {
  const WorkloadConfig workload{
      .jobs = SyntheticJobs{.rate = Frequency{1}, .burst = {Duration{100}, Duration{20}, 5}}};
  const auto arrivals = all_of(SyntheticSource{workload, Time{10'000}, Random{1}});
  const auto in_burst =
      static_cast<double>(std::ranges::count_if(arrivals, [](const Arrival& arrival) {
        return std::fmod(arrival.time.seconds(), 100) >= 80;
      }));
  EXPECT_NEAR(in_burst, 10'000, 300);
  EXPECT_NEAR(static_cast<double>(arrivals.size()) - in_burst, 8'000, 300);
}

}  // namespace
}  // namespace gridq::sim
