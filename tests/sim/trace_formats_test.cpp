// Job lists and Batsim workloads.
#include <gmock/gmock.h>

#include "sim/workload/batsim.hpp"
#include "sim/workload/job_list.hpp"
#include "sim/workload/trace_file.hpp"
#include "tests/support/input_errors.hpp"
#include "tests/support/sandbox.hpp"

namespace gridq::sim {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using ::testing::VariantWith;

const Classes two_classes{{{.name = "fast", .deadline = Duration{4}}, {.name = "bulk"}}};

Trace job_list(const std::string& text) { return parse_job_list(text, "jobs.csv", two_classes); }

std::vector<double> arrivals_in(const std::string& cells) {
  std::vector<double> times;
  for (const Trace::Record& record : job_list("work,arrival\n" + cells).records) {
    times.push_back(record.submitted.value());
  }
  return times;
}

TEST(JobList, ReadsEveryColumn) {
  const Trace trace = job_list(
      "id,arrival,name,class,deadline,cpus,memory,gpus,work,requested_time,input,output\n"
      "j7,1.5,<b>,bulk,2min,4,2GiB,1,150MI,1-00:00:30,50kB,7\n");
  const Trace::Record& record = trace.records.at(0);
  EXPECT_EQ(record.id, "j7");
  EXPECT_EQ(record.submitted, Duration{1.5});
  EXPECT_EQ(record.name, "<b>");
  EXPECT_EQ(record.job_class, two_classes.named("bulk"));
  EXPECT_EQ(record.deadline, Duration{120});
  EXPECT_EQ(record.needs, (Needs{4, Bytes{1ULL << 31U}, 1}));
  EXPECT_THAT(record.length, VariantWith<Work>(Work{150e6}));
  EXPECT_EQ(record.requested_time, Duration{86430});
  EXPECT_EQ(record.input, Bytes{50'000});
  EXPECT_EQ(record.output, Bytes{7});
}

TEST(JobList, TakesUnitsFromHeadingsAndCountsWhatItSkips) {
  const Trace trace = job_list(
      "Export of Monday\r\nUser;Submit Time [ms];Runtime (min);Input_MB;Cores\r\n"
      "ann;500;1,5;2;\r\nbob;600;-1;;1\r\nbob;;3;;1\r\nbob;700;3;;0\r\n");
  ASSERT_EQ(trace.records.size(), 1);
  EXPECT_EQ(trace.records[0].submitted, Duration{0.5});
  EXPECT_THAT(trace.records[0].length, VariantWith<Duration>(Duration{90}));
  EXPECT_EQ(trace.records[0].input, Bytes{2'000'000});
  EXPECT_THAT(trace.skipped, ElementsAre(Pair("no processors", 1), Pair("no run time", 1),
                                         Pair("no submit time", 1)));
}

TEST(JobList, DatesCountFromTheEarliest) {
  EXPECT_THAT(arrivals_in("1MI,2024-03-01 00:00:10\n1MI,2024-02-28T23:59Z\n"
                          "1MI,2024-03-01T02:00:00+02:00\n"),
              ElementsAre(0, 86460, 86470));
  EXPECT_THAT(arrivals_in("1MI,1700000005\n1MI,1700000000\n"), ElementsAre(0, 5));
  EXPECT_THAT(arrivals_in("1MI,1h\n1MI,0:01:00\n"), ElementsAre(60, 3600));
}

TEST(JobList, ABadCellIsRefusedWithItsLineAndColumn) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"arrival,name\n0,a", R"(jobs.csv:1: the header needs a column "run_time" or "work")"},
           {"arrival,work\n0,150", R"(jobs.csv:2: work: "150" has no unit)"},
           {"arrival,work,class\n0,1MI,fsat", R"(did you mean "fast"?)"},
           {"arrival,work,cpus\n0,1MI,1.5", "not a whole number"},
           {"arrival,runtime\n-5,1", "negative"},
           {"arrival,runtime\n5,inf", "must end"},
           {"arrival,runtime\n1 Mar 2024,1", "year first"},
           {"arrival,runtime\n01/02/2024,1", "year first"},
           {"arrival,runtime\n2024-01-02,1\n7,1", "not written like the arrivals above"},
           {"arrival,runtime\n", "no records"}}) {
    EXPECT_THAT(testing::refusal_of([&text = text] { job_list(text); }), HasSubstr(message));
  }
}

TEST(JobList, ARowsTermsGoBeforeItsClassesAndThoseBeforeTheWorkloads) {
  const Trace trace = job_list(
      "arrival,work,class,deadline\n0,1MI,fast,9\n0,1MI,fast,\n0,1MI,,7\n0,1MI,,\n0,1MI,fast,none");
  const WorkloadConfig workload{.terms = {.job_class = two_classes.for_unnamed(false)},
                                .jobs = TraceJobs{}};
  TraceSource source{workload, two_classes, trace, never, Random{1}};
  const ClassId fast = two_classes.named("fast");
  for (const auto& [job_class, deadline] : {std::pair{fast, Duration{9}},
                                            {fast, Duration{4}},
                                            {two_classes.for_unnamed(true), Duration{7}},
                                            {two_classes.for_unnamed(false), forever},
                                            {fast, forever}}) {
    const Arrival arrival = *source.next();
    EXPECT_EQ(arrival.terms.job_class, job_class);
    EXPECT_EQ(arrival.terms.deadline, deadline);
  }
}

TEST(JobList, RunTimesNeedASpeed) {
  const WorkloadConfig workload{.jobs = TraceJobs{}};
  require_trace_speed(workload, job_list("arrival,work\n0,1MI"));
  EXPECT_THAT(
      testing::refusal_of([&] { require_trace_speed(workload, job_list("arrival,runtime\n0,1")); }),
      HasSubstr("trace_speed: missing"));
}

std::string batsim_with(const std::string& jobs) {
  return R"({"profiles": {"old": {"type": "delay", "delay": 2.5}, "bad": {"type": "delay"},
                          "7": {"type": "DelayProfile", "delay": 9}, "mpi": {"type": "smpi"}},
             "jobs": [)" +
         jobs + "]}";
}

TEST(Batsim, ReadsDelaysInBothSpellingsAndCountsTheRest) {
  const Trace trace = parse_batsim(batsim_with(R"(
      {"id": "b", "subtime": 8, "res": 2, "profile": "old", "walltime": 30},
      {"id": 1, "subtime": 3, "res": 1, "profile": 7, "walltime": -1},
      {"id": 2, "subtime": 0, "res": 1, "profile": "mpi"})"),
                                   "w.json");
  ASSERT_EQ(trace.records.size(), 2);
  EXPECT_EQ(trace.records[0].id, "1");
  EXPECT_EQ(trace.records[0].submitted, Duration{3});
  EXPECT_EQ(trace.records[0].requested_time, std::nullopt);
  EXPECT_THAT(trace.records[1].length, VariantWith<Duration>(Duration{2.5}));
  EXPECT_EQ(trace.records[1].needs.cpus, 2);
  EXPECT_EQ(trace.records[1].requested_time, Duration{30});
  EXPECT_THAT(trace.skipped, ElementsAre(Pair(R"(the profile type "smpi")", 1)));
}

TEST(Batsim, WhatIsWrongIsNamed) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"{\n\"jobs\": [,]}", "w.json:2: this is not valid JSON"},
           {"[1]", R"(needs a list "jobs")"},
           {batsim_with("3"), "job number 1: its profile"},
           {batsim_with(R"({"id": 4, "res": 1, "profile": "old"})"), R"(job 4: "subtime" must)"},
           {batsim_with(R"({"subtime": 0, "res": 1, "profile": "bad"})"), R"("delay" must)"},
           {batsim_with(R"({"profile": "mpi"})"), R"(every job has the profile type "smpi")"}}) {
    EXPECT_THAT(testing::refusal_of([&text = text] { parse_batsim(text, "w.json"); }),
                HasSubstr(message));
  }
}

TEST(Batsim, ReadsItsOwnExamples) {
  for (const auto& [name, jobs] : {std::pair{"example_workload_hpc_seed1_jobs250.json", 250U},
                                   {"test_delays.json", 10U},
                                   {"test_various_profile_types.json", 1U},
                                   {"v4_test_various_profile_types.json", 1U}}) {
    const auto file = testing::shared_file(std::string{"data/traces/"} + name);
    if (!file) {
      GTEST_SKIP() << "../shared is absent";
    }
    EXPECT_EQ(read_trace(*file, {}).records.size(), jobs) << name;
  }
}

TEST(TraceFile, WithoutAKnownEndingItsFirstLineTellsItsFormat) {
  const testing::Sandbox box;
  for (const std::string& text :
       {std::string{"; A log.\n1 0 0 9 1\n"}, std::string{"arrival\truntime\n0\t9\n"},
        batsim_with(R"({"subtime": 0, "res": 1, "profile": 7})")}) {
    box.write("log.txt", text);
    EXPECT_THAT(read_trace(box.path() / "log.txt", {}).records.at(0).length,
                VariantWith<Duration>(Duration{9}));
  }
}

}  // namespace
}  // namespace gridq::sim
