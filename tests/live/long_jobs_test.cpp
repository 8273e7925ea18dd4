// Warnings, grace, checkpoints, memory and GPUs, with real processes.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using LongJobs = LiveGrid;
using TaskMemory = LiveGrid;
using TaskGpus = LiveGrid;

TEST_F(LongJobs, TheWarningReachesOnlyWhoHandlesItAndTheGraceIsKept) {
  EXPECT_EQ(run(R"sh(
    echo 'trap "echo warned" USR1; trap "sleep 3.5; echo saved; exit 0" TERM
      while :; do sleep 0.05 & wait; done' >worker
    code gridq run --time-limit 3s --signal USR1@1s --grace 1min -- sh -c 'sh worker; echo wrapper'
    code gridq run --signal USR1@1s -- true
    code gridq run --signal KILL@1s --time-limit 1h -- true
  )sh"),
            R"(warned
saved
gridq: job 1 failed: ran past its time limit of 3s
[124]
gridq: --signal: it warns of a time limit, so add --time-limit
[125]
gridq: --signal: "KILL" is no signal that a program can handle; write it like USR1@60s
[125]
)");
}

TEST_F(LongJobs, AfterATimeLimitARestartAndALostResourceOnlyUndeliveredWorkIsRedone) {
  EXPECT_EQ(run(R"sh(
    grid_with_guest <<<$'[resource.r]\ncores = 1\nmemory = "1GB"'
    top=$PWD; mkdir laptop; cd laptop
    # Each attempt takes three steps, saves after each, and then hangs. The fourth ends the job.
    cat >steps <<EOS
trap 'exit 0' TERM
last=\$(cat saved/step 2>/dev/null || echo 0)
for step in \$(seq \$((last + 1)) \$((last + 3))); do
  echo \$step >saved/step; echo \$step >>$top/taken
done
if [ \$(wc -l <$top/taken) = 12 ]; then cp saved/step result; exit; fi
sleep 1000 & wait
EOS
    has_taken() { (($(wc -l <"$top/taken") == $1)); }
    guest submit --script steps --checkpoint saved/step --output result --restartable --retries 1 \
      --memory 800MB --time-limit 8s
    await has_taken 6
    gridq run --deadline 2s --memory 800MB -- echo pressing
    await has_taken 9
    resource=$(agent r pid); kill -KILL "$resource"; await gone "$resource"
    (cd "$top"; await gridq up grid.toml --detach)
    guest wait 1 2>&1 | grep completed; guest fetch 1 2>/dev/null >&2
    xargs <"$top/taken"; cat result
  )sh"),
            R"(1
pressing
1 completed
1 2 3 4 5 6 7 8 9 7 8 9
9
)");
}

TEST_F(LongJobs, ACheckpointComesBackAfterAFailureAndACancelAndGoesOutWithARetry) {
  EXPECT_EQ(run(R"sh(
    code gridq run --checkpoint 'ck*' --output result -- sh -c 'echo 1 >ck1; touch result; exit 3'; ls ck* result 2>/dev/null || true
    code gridq run --checkpoint ck2 --output result -- sh -c 'echo 2 >ck2' | tail -n 1; cat ck2
    gridq submit --checkpoint kept -- sh -c "[ ! -e kept ] || exec cat kept
      trap 'echo saved >kept; exit 0' TERM; touch $PWD/ready; sleep 1000 & wait"
    await test -e ready; await is 3 running
    gridq cancel 3 2>/dev/null >&2; code gridq wait 3 | tail -n 1; cat kept
    gridq retry --wait 3 2>/dev/null; gridq logs 4
  )sh"),
            R"([3]
ck1
[125]
2
3
[3]
saved
4
saved
)");
}

TEST_F(LongJobs, ACheckpointOutlastsAReloadAndAStopOfTheGrid) {
  EXPECT_EQ(run(R"sh(
    grid <<<'[resource.r]'
    head -c 100000 /dev/zero >big
    gridq submit --input big --memory-limit 100MB --checkpoint kept -- sh -c "[ ! -e kept ] || exec cat kept
      trap 'wc -c <big >kept; exit 0' TERM; touch $PWD/ready; sleep 1000 & wait"
    await test -e ready
    gridq reload 2>/dev/null >&2; field 1 attempts
    gridq down 2>/dev/null; cat kept
    gridq up grid.toml --detach 2>/dev/null; gridq wait 1 2>&1; gridq logs 1
  )sh"),
            R"(1
1
100000
1 completed
100000
)");
}

TEST_F(TaskMemory, ATaskThatOutgrowsASmallHostSucceedsOnALargerOneAndItsNeighbourLives) {
  EXPECT_EQ(run(R"sh(
    grid <<<$'[resource.small]\ncores = 2\nmemory = "60MB"\n[resource.large]\nmemory = "1GB"'
    await agent_is large up; gridq drain large 2>/dev/null >&2
    small=$(agent small pid)
    gridq submit --memory 20MB -- sh -c 'until [ -e done ]; do sleep 0.05; done'
    # The memory is in a process that has left the task's tree.
    echo '(head -c 100M /dev/zero | tail -c 100M | { until [ "$GRIDQ_RESOURCE" = large ]; do sleep 0.05; done
      cat >/dev/null; touch done; } &); until [ -e done ]; do sleep 0.05; done' >grow
    gridq submit --memory 10MB -- sh grow
    has_reason() { [[ $(field 2 error) == *'tried again'* ]]; }
    await has_reason; field 2 error | sed -E 's/used [^ ]+/used X/; s/with .*/with Y/'
    gridq drain --undo large 2>/dev/null >&2
    gridq wait all 2>&1; field all resource; field all attempts
    test "$(agent small pid)" = "$small"
  )sh"),
            R"(1
2
ended as small ran short of memory: it used X and had requested 10MB; it is tried again with Y
2 completed
small large
1 2
)");
}

TEST_F(TaskMemory, ALimitIsHardAndATaskThatFitsNowhereFailsWithTheReason) {
  EXPECT_EQ(run(R"sh(
    grid <<<$'[resource.r]\nmemory = "150MB"'
    holds() { echo "head -c $1 /dev/zero | tail -c $1 | { head -c 1 >/dev/null; ${2:-}; }"; }
    code gridq run --memory-limit 30MB -- sh -c "head -c 100M /dev/zero | tail -c 100M | cat >/dev/null; sleep 1000" | tail -n 2
    gridq run --memory-limit 100MB -- sh -c "$(holds 10M 'echo fits')"
    code gridq run -- sh -c "$(holds 300M 'sleep 1000')" | grep -o 'no resource that.*'
    gridq run --memory 5MB -- sh -c "$(holds 100M 'sleep 0')" 2>&1 | sed -E 's/used [^ ]+/used X/'
  )sh"),
            R"(gridq: job 1 failed: killed at its memory limit of 30MB
[137]
fits
no resource that it fits has more
[gridq: it used X of memory and had requested 5MB; raise --memory]
)");
}

TEST_F(TaskGpus, DetectedDevicesAreSharedWithinTheAgentsOwnView) {
  EXPECT_EQ(run(R"sh(
    mkdir bin; printf '#!/bin/sh\nfor i in 0 1 2; do echo "GPU $i: Fake (UUID: GPU-$i)"; done\n' >bin/nvidia-smi
    chmod +x bin/nvidia-smi
    PATH=$PWD/bin:$PATH CUDA_VISIBLE_DEVICES=2,1,7 grid <<<$'[resource.r]\ncores = 8'
    await agent_is r up; agent r gpus
    hold='echo $CUDA_VISIBLE_DEVICES:$GRIDQ_GPUS >>seen; until [ -e go ]; do sleep 0.02; done'
    has_started() { (($(wc -l <seen) == $1)); }
    gridq submit --gpus 0.5 --array 1-2 -- sh -c "$hold" >/dev/null; await has_started 2
    gridq submit --gpus 1 -- sh -c "$hold" >/dev/null; await has_started 3
    gridq submit --gpus 0.25 -- true >/dev/null
    gridq run -- sh -c 'echo $CUDA_VISIBLE_DEVICES'; field 3 state
    xargs <seen; touch go; gridq wait all 2>&1
    code gridq submit --gpus 1.5 -- true
  )sh"),
            R"(2
2,1,7
waiting
2:0.5 2:0.5 1:1
5 completed
gridq: --gpus: "1.5" is neither a whole number from 0 to 1024, nor a share of one GPU such as 0.5
[2]
)");
}

}  // namespace
}  // namespace gridq::testing
