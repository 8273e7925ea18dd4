// Sweeps, the folder of `--out`, and its report.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "base/table_reader.hpp"
#include "tests/support/browser.hpp"
#include "tests/support/simulation.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

struct Experiment : Simulation {
  void SetUp() override {
    write("lab/grid.toml", R"(
      sim = { duration = "100s" }
      event = [{ at = "40s", until = "60s", resource = "slow", down = true }]
      class.web.deadline = "2s"
      class.bulk.deadline = "9s"
      broker.user = {}
      [resource.slow]
      speed = "100MIPS"
      [resource.fast]
      speed = "300MIPS"
      [[workload]]
      name = "<b>web</b>"
      class = "web"
      rate = "1/s"
      work = { mean = "100MI", cv = 0.5 }
      [[workload]]
      class = "bulk"
      trace = "bulk.csv")");
    write("lab/bulk.csv",
          "id,arrival,name,work,cpus\nx,5,=1+1,400MI,1\ny,6,<i>,900MI,1\nz,7,wide,1MI,2\n");
  }

  const std::string sweep =
      "lab/grid.toml --policy round-robin,smart --seeds 3 --sweep workload.1.rate=1/s,2/s ";
};

TEST_F(Experiment, SweepsAreCrossedAndEachRunIsTheOneThatSetGives) {
  const Json all = runs(sweep + R"(--sweep 'workload.1.work={mean="9MI",cv=1},50MI')");
  ASSERT_EQ(all.size(), 2 * 2 * 2 * 3);
  Json run = all[2 * 6 + 3 + 1];
  EXPECT_EQ(run["sweep"],
            (Json{{"workload.1.rate", "2/s"}, {"workload.1.work", R"({mean="9MI",cv=1})"}}));
  run.erase("sweep");
  EXPECT_EQ(run, runs("lab/grid.toml --policy smart --seed 2 --set workload.1.rate=2/s "
                      R"(--set 'workload.1.work={mean="9MI",cv=1}')")[0]);
}

TEST_F(Experiment, IntervalsAreStudentsAndDifferencesArePaired) {
  const Json all = findings(sweep);
  const auto expect_estimate = [&](const Json& estimate, int first, std::optional<int> baseline) {
    double sum = 0;
    double squares = 0;
    for (const int seed : {0, 1, 2}) {
      const auto rate = [&](int run) {
        return number(all, fmt::format("/runs/{}/miss_rate", run));
      };
      const double sample = rate(first + seed) - (baseline ? rate(*baseline + seed) : 0);
      sum += sample;
      squares += sample * sample;
    }
    EXPECT_NEAR(estimate["mean"], sum / 3, 1e-12);
    EXPECT_NEAR(estimate["ci95"], 4.302653 * std::sqrt((squares - sum * sum / 3) / 2 / 3), 1e-7);
  };
  const Json& row = all["summary"][3];
  expect_estimate(row["miss_rate"], 9, std::nullopt);
  expect_estimate(row["difference"]["miss_rate"], 9, 6);
  EXPECT_EQ(row["difference"]["policy"], "round-robin/static");
  EXPECT_THAT(sim(sweep).out, HasSubstr("Differences from round-robin/static"));
}

TEST_F(Experiment, ABadSweepIsRefusedBeforeAnyRun) {
  for (const auto& [flags, message] :
       {std::pair{"--sweep workload.1.rate", "write KEY=A,B,C"},
        {"--sweep workload.1.rate=1/s,,2/s", "write KEY=A,B,C"},
        {"--sweep workload.1.rate=1/s,2", "--sweep at workload.1.rate=2: "},
        {"--sweep a=1 --sweep a=2", "swept twice"},
        {"--sweep policy.placement=random --policy smart", "--policy sets it too"},
        {"--save-history lab/grid.toml", "would overwrite the input"},
        {"--only 2", "has 1 run\n"}}) {
    const Finished finished = sim(fmt::format("lab/grid.toml --out out {}", flags));
    EXPECT_EQ(finished.exit_code, 2) << flags;
    EXPECT_THAT(finished.err, HasSubstr(message));
    EXPECT_FALSE(has("out"));
  }
}

TEST_F(Experiment, OnlyWhatIsMissingDamagedOrStaleIsMadeAgain) {
  const std::string command = sweep + "--json --out out";
  EXPECT_EQ(sim(command + " --only 5").exit_code, 0);
  const Finished first = sim(command);
  EXPECT_THAT(first.err, HasSubstr("1 of 12 runs are already done"));
  EXPECT_EQ(first.out, sim(sweep + "--json").out);

  run("cd out/runs; rm smart-smart_1-s_seed-1/run.json; truncate -s 99 "
      "smart-smart_1-s_seed-2/jobs.csv smart-smart_2-s_seed-3/timeline.json");
  const Finished second = sim(command);
  EXPECT_THAT(second.err, HasSubstr("9 of 12 runs"));
  EXPECT_EQ(second.out, first.out);

  EXPECT_THAT(sim(command + " --set class.web.deadline=3s").err, Not(HasSubstr("already")));
  write("lab/bulk.csv", "arrival,work\n1,1MI\n");
  EXPECT_THAT(sim(command + " --set class.web.deadline=3s").err, Not(HasSubstr("already")));
}

TEST_F(Experiment, AResolvedConfigRepeatsItsRun) {
  Json wanted = runs(sweep + "--set class.bulk.deadline=5s --out out")[7];
  wanted.erase("sweep");
  EXPECT_EQ(runs("out/runs/round-robin-static_2-s_seed-2/config.toml --seed 2")[0], wanted);
  EXPECT_THAT(read("out/runs.csv"), HasSubstr("\n2/s,round-robin/static,2,"));
  EXPECT_THAT(sim("out/config.toml --out out").err, HasSubstr("would overwrite the config"));
}

TEST_F(Experiment, TheFileOfJobsHasBatsimsColumnsAndAgreesWithTheSummary) {
  const Json summary = runs("lab/grid.toml --out out")[0];
  const std::string text = read("out/runs/smart-smart_seed-1/jobs.csv");
  EXPECT_THAT(text,
              StartsWith("job_id,workload_name,submission_time,requested_number_of_resources,"
                         "requested_time,success,final_state,starting_time,execution_time,"
                         "finish_time,waiting_time,turnaround_time,stretch,allocated_resources,"));
  EXPECT_THAT(text,
              AllOf(HasSubstr("\nz,bulk,7,2,-1,0,REJECTED,,,,,,,,wide,"), HasSubstr("\"'=1+1\"")));
  TableReader table{text, "jobs.csv", {{{"job_id"}, true}}};
  const auto cell = [&](const char* name) { return std::string{table.cell(*table.column(name))}; };
  const auto value = [&](const char* name) { return std::stod(cell(name)); };
  double jobs = 0;
  double missed = 0;
  double responses = 0;
  for (; table.next(); ++jobs) {
    ASSERT_EQ(table.width(), table.headings().size());
    missed += value("missed");
    if (cell("success") == "1") {
      responses += value("turnaround_time");
      EXPECT_NEAR(value("submission_time") + value("waiting_time"), value("starting_time"), 1e-9);
      EXPECT_NEAR(value("starting_time") + value("execution_time"), value("finish_time"), 1e-9);
      EXPECT_NEAR(value("execution_time"), value("compute_time") + value("paused_time"), 1e-6)
          << "links take no time";
      EXPECT_EQ(cell("allocated_resources"), cell("resource") == "slow" ? "0" : "1");
    }
  }
  EXPECT_EQ(summary["jobs"], jobs);
  EXPECT_EQ(summary["missed"], missed);
  EXPECT_NEAR(summary["mean_response"], responses / number(summary, "/completed"), 1e-9);
}

TEST_F(Experiment, TheFileOfJobsIsATraceThatRepeatsTheRun) {
  const Json first = runs("lab/grid.toml --policy round-robin --out out")[0];
  EXPECT_EQ(runs("lab/grid.toml --policy round-robin --set "
                 "\"workload=[{trace='../out/runs/round-robin-static_seed-1/jobs.csv'}]\"")[0],
            first);
}

TEST_F(Experiment, InABrowserTheReportDrawsItsChartsAndShowsNamesAsText) {
  const Finished finished = sim(
      "lab/grid.toml --policy smart,round-robin --seeds 2 --sweep 'workload.1.name=<img src=x>,b' "
      "--out out");
  ASSERT_EQ(finished.exit_code, 0) << finished.err;
  const std::string page = read("out/report.html");
  EXPECT_THAT(page,
              AllOf(HasSubstr("slow down"), HasSubstr(R"("\u003ci> y")"), Not(HasSubstr("<img"))));
  EXPECT_THAT(page, HasSubstr("Shares of the cores of")) << "for the run with class slots";
  const std::string shown = browse(*this, "out/report.html");
  EXPECT_THAT(shown, HasSubstr("&lt;img src=x&gt;</td>"));
  for (const char* title : {"Missed deadlines<", "Mean response, by time",
                            "Jobs sent to each resource", "Jobs on the cores", "paired by seed"}) {
    EXPECT_THAT(shown, HasSubstr(title));
  }
}

TEST_F(Experiment, InABrowserARunWithoutJobsOrResourcesHasAReportToo) {
  write("bare.toml", "[broker.user]");
  ASSERT_EQ(sim("bare.toml --out out").exit_code, 0);
  EXPECT_THAT(browse(*this, "out/report.html"), HasSubstr("smart/smart</td>"));
}

TEST_F(Experiment, ASweepRunsOnALiveGridAsAnArray) {
  const std::string flags = sweep + R"(--set 'workload.1.work={mean="9MI",cv=1}' --json)";
  const Finished finished =
      run(fmt::format("trap 'gridq down >&2' EXIT; gridq sim {0} --out out --only 2 && "
                      "gridq sim {0} --out out --on-grid && gridq jobs all --json >tasks.json",
                      flags));
  ASSERT_EQ(finished.exit_code, 0) << finished.err;
  EXPECT_EQ(finished.out, sim(flags).out);
  EXPECT_EQ(Json::parse(read("tasks.json")).size(), 11);
  EXPECT_TRUE(has("out/report.html"));
}

}  // namespace
}  // namespace gridq::testing
