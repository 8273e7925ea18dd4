// What becomes of jobs' processes when jobs are cancelled and agents stop or die.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::HasSubstr;

class Processes : public LiveGrid {
 protected:
  /// A child, one in a session of its own, an orphan without environment, and one that ignores
  /// TERM.
  Processes() {
    box.write("family.sh", R"sh(sleep 600 & echo $! >>born
                                setsid sleep 600 & echo $! >>born
                                (env -i setsid sleep 600 & echo $! >>born)
                                (trap '' TERM; exec sleep 600) & echo $! >>born
                                echo $$ >>born; mv born pids; wait)sh");
  }
};

TEST_F(Processes, CancelEndsTheWholeTreeBeforeTheCoreIsFree) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.r]\ncores = 1'
                     gridq submit -- sh family.sh; await test -e pids
                     gridq cancel 1
                     code gridq run -- ps -o args= -p "$(paste -sd, pids)")sh"),
            "1\n[1]\n");
}

TEST_F(Processes, TheyDieWithTheirResource) {
  EXPECT_EQ(run(R"sh(gridq submit -- sh family.sh; await test -e pids
                     kill -KILL "$(agent local pid)"
                     for pid in $(<pids); do await gone "$pid"; done
                     wc -l <pids)sh"),
            "1\n5\n");
}

TEST_F(Processes, ARestartedResourceSweepsWhatOutlivedItAndItsSupervisor) {
  EXPECT_EQ(
      run(R"sh(gridq submit -- sh -c 'test -e pid || { echo $$ >pid; exec sleep 600; }'; await test -s pid
                     await is 1 running
                     resource=$(agent local pid)
                     supervisor=$(ps -o ppid= -p "$resource")
                     kill -STOP $supervisor; kill -KILL "$resource" $supervisor
                     await gone "$resource"; kill -0 "$(<pid)"
                     gridq up --detach; await gone "$(<pid)"
                     gridq wait 1; field 1 attempts)sh"),
      "1\n2\n");
}

TEST_F(Processes, PlannedStopsResumeJobsAndUseUpNoTries) {
  EXPECT_EQ(run(R"sh(gridq submit -- sh -c 'touch began; until test -e go; do sleep 0.02; done'
                     for _ in {1..6}; do
                       await rm began
                       gridq down; gridq up --detach
                     done
                     touch go; gridq wait 1; field 1 state)sh"),
            "1\ncompleted\n");
}

TEST_F(Processes, AJobOutlivesItsBrokerAndRunsOnce) {
  EXPECT_EQ(
      run(R"sh(gridq run -- sh -c 'echo ran >>runs; echo before; until test -e go; do sleep 0.02; done; echo after' >seen &
                     await grep before seen
                     broker=$(agent broker pid)
                     kill -KILL "$broker"; await gone "$broker"
                     touch go; gridq up --detach
                     wait $!; cat runs seen)sh"),
      "ran\nbefore\nafter\n");
}

TEST_F(Processes, AHungResourcesJobRunsElsewhere) {
  EXPECT_EQ(run(R"sh(grid <<<$'[network]\nlease = "2s"\n[resource.r]\ncount = 2'
                     gridq submit -- sh -c 'test -e pid || { echo $$ >pid; exec sleep 600; }'; await is 1 running
                     await test -s pid
                     first=$(field 1 resource)
                     kill -STOP "$(agent "$first" pid)"
                     gridq wait 1; test "$(field 1 resource)" != "$first"
                     kill -CONT "$(agent "$first" pid)"; await gone "$(<pid)")sh"),
            "1\n");
}

TEST_F(Processes, AStuckTaskHoldsUpNoOtherWhileAnotherResourceIsFree) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.r]\ncount = 2\ncores = 1'
                     gridq submit --array 1-6 -- sh -c 'test {} != 1 || sleep 600'
                     gridq wait 1.2-6; field 1.1 state)sh"),
            "1\nrunning\n");
}

TEST_F(Processes, AStreamOfExitsInterruptsNothing) {
  EXPECT_EQ(run("timeout 60 gridq submit --wait --array 1-2000 -- true 2>&1"),
            "1\n2000 completed\n");
}

TEST_F(Processes, ASecondBrokerOnTheSameFolderIsRefused) {
  EXPECT_THAT(run("grid </dev/null; code gridq agent grid.toml main"),
              HasSubstr("main is already running"));
}

}  // namespace
}  // namespace gridq::testing
