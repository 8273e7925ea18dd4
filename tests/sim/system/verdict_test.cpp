// What a report says first, and what a run says of its forecasts.
#include <gmock/gmock.h>

#include "tests/support/simulation.hpp"

namespace gridq::testing {
namespace {

using ::testing::HasSubstr;

struct Verdicts : Simulation {
  std::string opening_of(const std::string& jobs, const std::string& flags) const {
    write("jobs.csv", "arrival,name,run_time,deadline\n" + jobs);
    write("grid.toml",
          "[broker.main]\n[resource.cpu]\nspeed = '100MIPS'\n"
          "[[workload]]\ntrace = 'jobs.csv'\ntrace_speed = '100MIPS'\n");
    EXPECT_EQ(sim("grid.toml --out out " + flags).exit_code, 0);
    const std::string page = read("out/report.html");
    const std::string start = R"(type="application/json">[{"text":")";
    const std::size_t from = page.find(start) + start.size();
    return page.substr(from, page.find('"', from) - from);
  }
};

TEST_F(Verdicts, AReportOpensWithWhoWonAndByHowMuch) {
  const std::string one_urgent = "0,long,100,none\n1,short,1,10\n";
  EXPECT_EQ(opening_of(one_urgent, "--policy fcfs,smart"),
            "smart/smart won by 50.00 points: 0.00% of its jobs missed, against 50.00% for "
            "fcfs/static.");
  EXPECT_THAT(opening_of(one_urgent, "--policy fcfs,easy"), HasSubstr(" tied: 50.00% of jobs"));
  EXPECT_THAT(opening_of(one_urgent, "--policy smart"), HasSubstr("smart/smart ran alone: 0.00%"));
  EXPECT_THAT(opening_of("0,long,100,none\n1,short,1,1000\n", "--policy fcfs,smart"),
              HasSubstr("smart/smart won by 49.0% in mean response"));
}

TEST_F(Verdicts, TheIntervalOfAForecastHoldsAsOftenAsItClaimsAndChangesNothing) {
  write("grid.toml", R"(sim.duration = "12h"
broker.main = {}
resource.fast = { cores = 2, speed = "200MIPS" }
resource.slow = { cores = 4, speed = "50MIPS" }
workload = [{ name = "long", rate = "20/h", work = { mean = "50GI", cv = 0.3 } },
            { name = "short", rate = "100/h", work = { mean = "6GI", cv = 1 }, deadline = "10min" }])");
  Json with = runs("grid.toml --set policy.forecast=true").at(0);
  EXPECT_GT(number(with, "/forecast/jobs"), 1000);
  EXPECT_NEAR(number(with, "/forecast/held"), number(with, "/forecast/claimed"), 0.05);
  with.erase("forecast");
  EXPECT_EQ(with, runs("grid.toml").at(0));
}

}  // namespace
}  // namespace gridq::testing
