// Traces as other programs write them.
#include <gmock/gmock.h>

#include <fmt/core.h>
#include "base/files.hpp"
#include "sim/workload/job_list.hpp"
#include "sim/workload/swf.hpp"
#include "tests/support/input_errors.hpp"
#include "tests/support/sandbox.hpp"

namespace gridq::sim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;

Trace table_of(const std::string& text) { return parse_job_list(text, "jobs.txt", {}); }

/// For each record: its id, arrival, run time, CPUs and requested time.
std::vector<std::string> jobs_in(const Trace& trace) {
  std::vector<std::string> jobs;
  jobs.reserve(trace.records.size());
  for (const Trace::Record& record : trace.records) {
    jobs.push_back(fmt::format("{} {:.3f} {} {} {}", record.id, record.submitted.value(),
                               std::get<Duration>(record.length).value(), record.needs.cpus,
                               record.requested_time.value_or(Duration{-1}).value()));
  }
  return jobs;
}

TEST(Sacct, StepsAndJobsThatNeverStartedAreNoJobs) {
  const Trace trace = table_of(
      "JobID|JobIDRaw|JobName|State|Submit|Elapsed|ElapsedRaw|Timelimit|NCPUS|AllocCPUS|\n"
      "11|11|a, b|COMPLETED|2026-03-01T08:00:00|00:10:00|600|Partition_Limit|4|4|\n"
      "11.batch|11.batch|batch|COMPLETED|2026-03-01T08:00:05|00:10:00|600||4|4|\n"
      "11.0|11.0|srun|COMPLETED|2026-03-01T08:00:06|00:09:00|540||4|4|\n"
      "12_3.extern|15.extern|extern|COMPLETED|2026-03-01T08:05:05|1-01:00:00|90000||2K|2K|\n"
      "12_3|15|c|TIMEOUT|2026-03-01T08:05:00|1-01:00:00|90000|30:00|2K|2K|\n"
      "13_[1-9]|13|d|PENDING|2026-03-01T08:06:00|00:00:00|0|UNLIMITED|1|1|\n");
  EXPECT_THAT(jobs_in(trace), ElementsAre("11 0.000 600 4 -1", "12_3 300.000 90000 2048 1800"));
  EXPECT_THAT(trace.skipped, ElementsAre(Pair("no run time", 1), Pair("only a step of a job", 3)));
  EXPECT_THAT(trace.notes,
              ElementsAre(R"(ignored the columns "JobIDRaw", "State", "ElapsedRaw", "AllocCPUS")"));
}

TEST(Sacct, RawColumnsAndStartAndEndStandIn) {
  EXPECT_THAT(jobs_in(table_of("JobIDRaw|Submit|Start|End|TimelimitRaw|ReqCPUS\n"
                               "7|2026-03-01T08:00:00|2026-03-01T09:00:00|2026-03-01T09:01:00|5|3\n"
                               "8|2026-03-01T08:00:00|None|2026-03-01T09:01:00|5|3\n"
                               "9|2026-03-01T08:00:00|2026-03-01T09:00:00|Unknown|5|3\n")),
              ElementsAre("7 0.000 60 3 300"));
}

TEST(OtherTables, IdsWithAPointAreStepsOnlyInSacctsOutput) {
  EXPECT_EQ(table_of("job_id,arrival,runtime\n1,0,5\n1.1,0,5\n").records.size(), 2);
}

TEST(OtherTables, AnOlderBatsimsWidthIsUsed) {
  const Trace trace = table_of(
      "jobID,submission_time,requested_number_of_processors,requested_time,execution_time,"
      "allocated_processors\n1,0,8,200,100,0-7\n2,0,8,200,nan,\n");
  EXPECT_THAT(jobs_in(trace), ElementsAre("1 0.000 100 8 200"));
  EXPECT_THAT(trace.notes, ElementsAre(R"(ignored the column "allocated_processors")"));
}

TEST(OtherTables, BareArrivalsThatAreNoSecondsAreNotTakenForThemInSilence) {
  for (const auto& [cells, second, note] : std::vector<std::array<std::string, 3>>{
           {"submitted\n1,46082.5868055556\n1,46083.375", " 68100.000 1 1 -1", "in days"},
           {"submitted\n1,46082.5\n1,46083.25", " 46083.250 1 1 -1", "may be a spreadsheet's"},
           {"submitted\n1,1772352000000\n1,1772352001500", " 1.500 1 1 -1", "milliseconds"},
           {"submitted\n1,20260301080000\n1,20260301080001", " 1.000 1 1 -1", "year 2100"}}) {
    const Trace trace = table_of("runtime," + cells);
    EXPECT_EQ(jobs_in(trace).at(1), second);
    EXPECT_THAT(trace.notes, ElementsAre(HasSubstr(note)));
  }
  const Trace stated = table_of("runtime,submitted (days)\n1,46082.5\n1,46083.25");
  EXPECT_EQ(stated.records.at(1).submitted, Duration{64800});
  EXPECT_THAT(stated.notes, IsEmpty());
  EXPECT_THAT(table_of("runtime,submitted\n1,0\n1,46083.25").notes, IsEmpty());
}

TEST(RealSwf, TheSameJobsInEachDialect) {
  for (const std::string text :
       {"# JobID SubmitTime\n1\t5\t0\t60\t2\t-1\t-1\t2\t90\t-1\t1\tU7\n2\t8\t0\t30\t1\n\x1A",
        "; Note,,,\njob,submit,wait,run,cpus,cpu,mem,asked,time,mem,status,user\n"
        "1,5,0,60,2,-1,-1,2,90,-1,1,U7\n,,,,\n2,8,0,30,1,-1\n",
        "1 5 0 60 2 -1 -1 2 90 -1 1 U7\n1 5 0 40 2 -1 -1 2 90 -1 2 U7\n"
        "1 -1 9 20 2 -1 -1 2 90 -1 3 U7\n2 8 0 30 1 -1 -1 1 -1 -1 4\n"}) {
    const Trace trace = parse_swf(text, "log.swf");
    EXPECT_THAT(jobs_in(trace), ElementsAre("1 0.000 60 2 90", "2 3.000 30 1 -1")) << text;
    EXPECT_EQ(trace.records.at(0).user, "U7");
  }
}

TEST(LargeTraces, ALineOrAFilePastItsLimitIsRefused) {
  const testing::Sandbox box;
  box.run(
      "head -c 3000000 /dev/zero | gzip >line.gz; yes | head -c 3000000 >lines; truncate -s 5G "
      "big");
  const auto read = [&](const char* name) {
    return read_file(box.path() / name, Bytes{4'000'000'000}, Bytes{1'000'000});
  };
  EXPECT_EQ(read("lines").size(), 3'000'000);
  EXPECT_THAT(testing::refusal_of([&] { read("line.gz"); }),
              HasSubstr("a line is longer than the limit of 1MB"));
  EXPECT_THAT(testing::refusal_of([&] { read("big"); }), HasSubstr("larger than the limit of 4GB"));
}

}  // namespace
}  // namespace gridq::sim
