// Dependencies by task, restarts, checkpoints, memory and the cache in the simulator, against hand
// arithmetic.
#include <gmock/gmock.h>

#include "tests/support/sandbox.hpp"

namespace gridq::testing {
namespace {

class SimulatedPipelines : public ::testing::Test {
 protected:
  /// Each task's id and the second at which it ended. `more` follows the workload's keys.
  std::string endings(const std::string& jobs, const std::string& more = "") const {
    box.write("jobs.csv", jobs);
    box.write(
        "grid.toml",
        "[broker.main]\n[resource.small]\ncores = 2\nspeed = '100MIPS'\nmemory = '1GB'\ngpus = 1\n"
        "[[workload]]\ntrace = 'jobs.csv'\ntrace_speed = '100MIPS'\n" +
            more);
    const Finished finished =
        box.run(R"(rm -rf out; gridq sim grid.toml --out out >/dev/null || exit
        awk -F, 'NR > 1 { printf "%s=%.0f\n", $1, $10 }' out/runs/*/jobs.csv | sort | xargs)");
    return finished.exit_code == 0 ? finished.out : finished.err;
  }

  Sandbox box;
};

TEST_F(SimulatedPipelines, EachTaskFollowsItsOwn) {
  EXPECT_EQ(endings("arrival,array,run_time,after_each,after_any\n0,a,10\n0,a,50\n0,b,5,a\n0,b,5,"
                    "a\n0,c,1,,b\n"),
            "a.1=10 a.2=50 b.1=15 b.2=55 c=56\n");
  EXPECT_THAT(endings("arrival,id,run_time,tasks,after_each\n0,a,1,2\n0,b,1,3,a\n"),
              ::testing::HasSubstr("jobs.csv:3: after_each: that job has 2 tasks, and this one 3"));
}

TEST_F(SimulatedPipelines, TheJobBeforeAPressingOneOvertakesADistantDeadline) {
  const std::string jobs =
      "arrival,id,run_time,cpus,deadline,after\n0,far,1000,2,1500\n500,a,10,2\n500,b,10,2,40,a\n";
  EXPECT_EQ(endings(jobs), "a=510 b=520 far=1020\n");
  EXPECT_EQ(endings(jobs, "[policy]\npath_deadlines = false\n"), "a=1010 b=1020 far=1000\n");
}

TEST_F(SimulatedPipelines, ARestartedJobLosesItsWorkUnlessItHasACheckpoint) {
  const std::string jobs =
      "arrival,id,run_time,memory,deadline\n0,bulk,1000,800MB\n300,urgent,2,800MB,4\n";
  EXPECT_EQ(endings(jobs), "bulk=1000 urgent=1002\n");
  EXPECT_EQ(endings(jobs, "restartable = true\n"), "bulk=1302 urgent=302\n");
  EXPECT_EQ(endings(jobs, "restartable = true\ncheckpoint = true\n"), "bulk=1002 urgent=302\n");
}

TEST_F(SimulatedPipelines, TheTaskFurthestOverItsRequestRunsAgainWithMore) {
  EXPECT_EQ(
      endings(
          "arrival,id,run_time,memory,peak_memory\n0,greedy,100,100MB,700MB\n20,honest,50,500MB\n"),
      "greedy=170 honest=70\n");
}

TEST_F(SimulatedPipelines, TwoHalvesShareAGpu) {
  EXPECT_EQ(endings("arrival,id,run_time,gpus\n0,a,10,0.5\n0,b,10,0.5\n20,c,10,0.5\n21,d,10,1\n"),
            "a=10 b=10 c=30 d=40\n");
}

TEST_F(SimulatedPipelines, ASharedInputCrossesTheLinkOnce) {
  EXPECT_EQ(
      endings(
          "arrival,id,run_time,tasks\n0,a,5,2\n100,b,5\n",
          "shared_input = '20MB'\n[[link]]\nbetween = ['main', 'small']\nbandwidth = '1MB/s'\n"),
      "a.1=25 a.2=25 b=105\n");
}

}  // namespace
}  // namespace gridq::testing
