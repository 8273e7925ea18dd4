// Arrays, dependencies, users, tags, limits and pauses in the simulator, against hand arithmetic.
#include <gmock/gmock.h>

#include "tests/support/sandbox.hpp"

namespace gridq::testing {
namespace {

using ::testing::HasSubstr;

class SimulatedJobs : public ::testing::Test {
 protected:
  /// On `cpu`, with two cores, and whatever `more` adds after the workload's keys.
  Finished simulate(const std::string& jobs, const std::string& flags = "",
                    const std::string& more = "") const {
    box.write("jobs.csv", jobs);
    box.write("grid.toml",
              "[broker.main]\n[resource.cpu]\ncores = 2\nspeed = '100MIPS'\n"
              "[[workload]]\ntrace = 'jobs.csv'\ntrace_speed = '100MIPS'\n" +
                  more);
    return box.run("rm -rf out; gridq sim grid.toml --json --out out " + flags + " >run.json");
  }

  /// Each task's id and the second at which it ended.
  std::string endings() const {
    return box
        .run(
            R"(awk -F, 'NR > 1 { printf "%s=%.0f\n", $1, $10 }' out/runs/*/jobs.csv | sort | xargs)")
        .out;
  }

  std::string figures(const std::string& filter) const {
    return box.run("jq -c '.runs[0] | [" + filter + " | . * 100 | round / 100]' run.json").out;
  }

  Sandbox box;
};

TEST_F(SimulatedJobs, APausedJobLosesJustTheTimeOfThoseThatOvertookIt) {
  const std::string jobs =
      "arrival,run_time,cpus,deadline,no_pause\n0,100,2,,{}\n10,5,1,20\n30,7,2,20\n";
  simulate(std::string{jobs}.replace(jobs.find("{}"), 2, "no"), "", "time_limit = '101s'\n");
  EXPECT_EQ(endings(), "1=112 2=15 3=37\n");
  EXPECT_EQ(figures("(.completed, .mean_slowdown)"), "[3,1.04]\n");

  simulate(std::string{jobs}.replace(jobs.find("{}"), 2, "yes"));
  EXPECT_EQ(figures(".missed"), "[2]\n");
}

TEST_F(SimulatedJobs, AnArrayIsOneJobThatOthersComeAfter) {
  simulate("arrival,id,run_time,tasks,after,user\n0,a,10,3,,ann\n0,b,5,,a,bo\n1,c,1,,a b,bo\n");
  EXPECT_EQ(endings(), "a.1=10 a.2=10 a.3=20 b=25 c=26\n");
  EXPECT_EQ(figures("(.jobs, .users.ann[], .users.bo[])"), "[5,3,13.33,30,2,25,6]\n");

  simulate("arrival,run_time,array,after\n0,10,x,\n0,4,,x\n0,3,x,\n");
  EXPECT_EQ(endings(), "2=14 x.1=10 x.2=3\n");
}

TEST_F(SimulatedJobs, ATimeLimitEndsAJobAndWithItThoseAfterItButARequestedTimeDoesNot) {
  simulate("arrival,run_time,after,time_limit\n0,50,,\n0,1,1,\n0,20,,5\n", "",
           "time_limit = '30s'\n");
  EXPECT_EQ(endings(), "1=30 2=30 3=20\n");
  EXPECT_EQ(figures("(.completed, .failed)"), "[1,2]\n");
}

TEST_F(SimulatedJobs, TagsChooseTheResourceAndMaySpeedAJobUp) {
  simulate("arrival,run_time,require\n0,160,gpu\n0,160,@cpu\n0,1,fpga\n", "",
           "speedup = { gpu = 8 }\n[resource.box]\nspeed = '100MIPS'\ntags = ['gpu']\n");
  EXPECT_EQ(endings(), "1=20 2=160 3=0\n");
  EXPECT_EQ(figures("(.rejected, .mean_slowdown)"), "[1,1]\n");
}

TEST_F(SimulatedJobs, EasyLetsOnlyAJobThatWillBeGoneInTimePassTheOldest) {
  const std::string jobs =
      "arrival,run_time,cpus,requested_time\n0,100,1,100\n1,10,2,10\n2,20,1,200\n3,30,1,90\n";
  simulate(jobs, "--policy fcfs");
  EXPECT_EQ(endings(), "1=100 2=110 3=130 4=140\n");
  simulate(jobs, "--policy easy");
  EXPECT_EQ(endings(), "1=100 2=110 3=130 4=33\n");
}

TEST_F(SimulatedJobs, NamesThatFitNothingAreRefused) {
  EXPECT_THAT(
      simulate("arrival,run_time,after\n0,1,2\n5,1,\n").err,
      HasSubstr(R"(jobs.csv:2: after: no job that arrives before this one has the id "2")"));
  EXPECT_THAT(simulate("arrival,run_time\n0,1\n", "", "speedup = { gpu = 8 }\n").err,
              HasSubstr("no resource has this tag"));
}

TEST_F(SimulatedJobs, AReplayKeepsArraysDependenciesAndUsers) {
  box.write(
      "history.csv",
      "name,run_time,resource,node_cores,id,submitted,blocked,response,user,after,tags\n"
      "a,10,n,1,1.1,0,0,10,ann,,gpu\na,20,n,1,1.2,0,0,30,ann,,gpu\nb,5,n,1,2,1,29,34,bo,1,@n\n");
  box.run(
      "gridq sim --replay-from history.csv --set resource.n.cores=4 --json --out out >run.json");
  EXPECT_THAT(endings(), ::testing::MatchesRegex("1.1=10 1.2=20 2=2[56]\n"));
  EXPECT_EQ(figures("(.users.ann.jobs, .users.bo.jobs)"), "[2,1]\n");
}

}  // namespace
}  // namespace gridq::testing
