// Overtaking, lending and classes, with real processes.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using Scheduling = LiveGrid;

TEST_F(Scheduling, AnUrgentJobStopsAllOfAnotherUntilItIsDoneAndTheViewsSaySo) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.n]\ncores = 1'
gridq submit --deadline 1h -- sh -c 'setsid sleep 60 & echo $! >child; until [ -e end ]; do sleep 0.02; done' >/dev/null
await test -s child
gridq submit --name urgent --deadline 30s -- sh -c 'until [ -e go ]; do sleep 0.02; done' >/dev/null
await is 2 running
is_stopped() { [[ $(ps -o stat= -p "$(<child)") == T* ]]; }
await is_stopped
field 1 state; field 1 paused; field 1 paused_for; field 2 paused
gridq jobs 1 | grep -o 'running.*'
gridq why 1 | head -1
touch go end
gridq wait all 2>/dev/null
field 1 paused
gridq jobs 1 --json | jq '.[0].paused_time > 0')sh"),
            "running\ntrue\n2\nfalse\nrunning: paused for job 2\n"
            "1 running: paused for job 2 (urgent), which is more pressing\nfalse\ntrue\n");
}

TEST_F(Scheduling, ATimeLimitLeavesOutPausedTimeAndAPausedJobCanBeCancelled) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.n]\ncores = 2'
gridq submit --time-limit 3s -- sh -c 'touch on; until [ -e end ]; do sleep 0.02; done' >/dev/null
gridq submit -- sh -c 'echo $$ >pid; exec sleep 60' >/dev/null
await test -e on -a -s pid
gridq submit --cpus 2 --deadline 30s -- sh -c 'sleep 3.5; touch end' >/dev/null
await is 3 running
gridq cancel 2 >/dev/null 2>&1
await gone "$(<pid)"
gridq wait 1 3 2>/dev/null
field 1 state
gridq jobs 1 --json | jq '.[0] | .run_time < 3 and .paused_time > 3')sh"),
            "completed\ntrue\n");
}

TEST_F(Scheduling, AJobThatOptedOutKeepsItsCore) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.n]\ncores = 1'
gridq submit --no-pause -- sh -c 'touch on; sleep 1; echo first >>order' >/dev/null
await test -e on
gridq run --deadline 2s -- sh -c 'echo second >>order'
cat order)sh"),
            "first\nsecond\n");
}

TEST_F(Scheduling, JobsThatWaitForJobsOfTheirOwnAllEnd) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.n]\ncores = 1'
gridq run --env GRIDQ_DIR --env PATH --array 1-12 -- gridq run -- echo inner | grep -c inner
gridq run --env GRIDQ_DIR --env PATH -- sh -c 'gridq wait $(gridq submit -q -- true)' 2>&1)sh"),
            "12\n1 completed\n");
}

TEST_F(Scheduling, AnEstimateIsTheProgramsOwnAndOutlivesTheBroker) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.n]\ncores = 1'
gridq run --name known -- sleep 0.5
gridq down >/dev/null 2>&1
gridq up grid.toml --detach 2>/dev/null
gridq run --name known --deadline 1min -- true
gridq why last --json | jq '.[0].placement.service | . > 0.4 and . < 2'
gridq run --name new -- true
gridq why last --json | jq '.[0].placement.service + 0')sh"),
            "true\n0\n");
}

TEST_F(Scheduling, OpenJobsKeepTheirClassWhenTheListIsEdited) {
  EXPECT_EQ(run(R"sh(grid <<<$'[class.gone]\n[class.kept]\n[resource.n]\ncores = 1'
gridq submit --class kept --require none --array 1-4 -- true >/dev/null 2>&1
gridq submit --class gone --require none -- true >/dev/null 2>&1
gridq down >/dev/null 2>&1
grid <<<$'[class.kept]\n[class.new]\n[resource.n]\ncores = 1'
gridq status --json | jq -r '.classes[] | "\(.name) \(.waiting)"')sh"),
            "kept 4\nnew 0\nuntimed 1\n");
}

}  // namespace
}  // namespace gridq::testing
