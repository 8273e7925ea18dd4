// Resources that front a real Slurm, which each test starts in namespaces of its own.
#include <fmt/core.h>

#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Slurm : public LiveGrid {
 protected:
  void SetUp() override {
    if (box.run(prelude_ + "type slurmctld slurmd sbatch").exit_code != 0) {
      GTEST_SKIP() << "Slurm is not installed";
    }
    if (const Finished tried = box.run(prelude_ + "isolated true"); tried.exit_code != 0) {
      GTEST_SKIP() << "this user cannot make namespaces here: " << tried.err;
    }
    // Notes each start, and holds the job until the file that it names is there.
    box.write("gate", R"sh(echo "$GRIDQ_JOB.$GRIDQ_TASK" >>starts
                           echo before
                           until test -e "$1"; do sleep 0.05; done
                           echo "after $GRIDQ_JOB"; echo "error $GRIDQ_JOB" >&2
                           exit "${2:-0}")sh");
  }

  std::string on_cluster(const std::string& script) const {
    box.write("script.sh", prelude_ + script);
    return run(prelude_ + "isolated bash script.sh || { tail cluster/*.log; false; }");
  }

 private:
  std::string prelude_ =
      fmt::format("source '{}'\nsource '{}'\n", source_file("tests/support/helpers.sh").string(),
                  source_file("tests/live/executors/slurm.sh").string());
};

TEST_F(Slurm, APoolRunsEachTaskOnceAcrossTheEndOfAllocationsAndLeavesNone) {
  EXPECT_EQ(on_cluster(R"sh(start_slurm
      grid < <(printf '%s\n' '[pool.hpc]' 'kind = "slurm"' 'cores = 4' 'max_workers = 3' \
        'lifetime = "10s"' 'idle = "3s"' 'slurm_poll = "300ms"' "shared = ['$PWD']")
      gridq submit -q --wait --array 1-2000 -- sh -c 'echo $GRIDQ_TASK >>ran; sleep 0.05' &>/dev/null
      sort -u ran | wc -l; wc -l <ran
      echo $(($(slurm_jobs %i | wc -l) > 3))
      await slurm_is_idle)sh"),
            "2000\n2000\n1\n");
}

TEST_F(Slurm, ARestartedBrokerCancelsAllocationsThatItNoLongerNeeds) {
  EXPECT_THAT(on_cluster(R"sh(start_slurm
      grid < <(printf '%s\n' '[pool.hpc]' 'kind = "slurm"' 'cores = 4' 'max_workers = 2' \
        'idle = "2s"' 'slurm_poll = "300ms"' 'slurm_options = ["--hold"]' \
        '[pool.brief]' 'kind = "slurm"' 'cores = 1' 'max_workers = 1' 'slurm_poll = "300ms"' \
        'slurm_partition = "brief"')
      gridq submit -q --scratch --require @hpc --array 1-100 -- true >/dev/null
      await slurm_has 2 pending
      broker=$(agent main pid); kill -KILL "$broker"; await gone "$broker"
      gridq up --detach 2>/dev/null; gridq cancel 1 2>/dev/null
      await slurm_is_idle; slurm_jobs %T
      gridq submit -q --scratch --require @brief -- true >/dev/null
      says() { gridq status | grep 'never would'; }
      await says; says)sh"),
              AllOf(::testing::StartsWith("CANCELLED\nCANCELLED\nbrief"),
                    HasSubstr("because of Partition")));
}

TEST_F(Slurm, FiftyJobsOutlastRestartsAndUrgentOnesLearnToStayLocal) {
  EXPECT_EQ(on_cluster(R"sh(start_slurm; slurm_grid '[resource.desk]' 'cores = 1'
      code_of() { echo $(($1 % 7 == 0 ? $1 : 0)); }
      runs_on_hpc() { gridq jobs --json | jq -e 'any(.resource == "hpc" and .state == "running")'; }

      # The first half's jobs end while no agent runs, and the second half's under the next agent.
      for job in {1..25}; do gridq submit -- sh gate first "$(code_of "$job")"; done >/dev/null
      await slurm_has 8 running; await runs_on_hpc
      stop_hpc KILL; touch first; await slurm_is_idle; start_hpc
      gridq wait 1-25 2>/dev/null || true
      for job in {26..50}; do gridq submit -- sh gate second "$(code_of "$job")"; done >/dev/null
      await runs_on_hpc
      stop_hpc TERM; start_hpc; await agent_is hpc up; touch second
      gridq wait 26-50 2>/dev/null || true

      for job in {1..50}; do
        test "$(gridq logs "$job" 2>errors)" = $'before\n'"after $job"
        test "$(<errors)" = "error $job"
      done
      test "$(field 1-50 exit_code)" = "$(for job in {1..50}; do code_of "$job"; done | xargs)"
      echo "$(wc -l <starts) starts of $(sort -u starts | wc -l) jobs"
      field 1-50 attempts | xargs -n1 | sort -u
      field 1-50 resource | xargs -n1 | sort -u | xargs
      await no_task_folders

      # Both resources have had urgent jobs, and Slurm has eight times the cores.
      gridq run --deadline 300ms --require @hpc -- true
      for _ in {1..30}; do gridq run --deadline 300ms -- true; done
      stayed=$(field 62-81 resource | grep -o desk | wc -l)
      ((stayed >= 18)) || field 52-81 resource
      # What the broker expects of Slurm is its queue, since the command takes no time.
      gridq why 52 --json | jq -r '.[0].placement | select(.runner_up_response > 0.1).runner_up'
      gridq jobs 51 --json | jq '.[0] | .queue_time > 0.1 and .queue_time > .run_time')sh"),
            "50 starts of 50 jobs\n1\ndesk hpc\nhpc\ntrue\n");
}

TEST_F(Slurm, AJobRunsOnceWhateverBecomesOfItsSubmission) {
  EXPECT_EQ(on_cluster(R"sh(start_slurm; touch open
      timed_out='echo "sbatch: error: Socket timed out on send/recv operation" >&2; exit 1'

      intercept_sbatch <<<'"$sbatch" "$@"; kill -KILL $PPID'
      slurm_grid; pid=$(agent hpc pid)
      gridq submit -- sh gate later; await gone "$pid"
      start_hpc; await is 1 running; touch later; gridq wait 1
      slurm_jobs %i | wc -l

      intercept_sbatch <<<'kill -KILL $PPID'
      pid=$(agent hpc pid)
      gridq submit -- sh gate open; await gone "$pid"
      start_hpc; gridq wait 2

      intercept_sbatch <<<'"$sbatch" "$@"; '"$timed_out"
      gridq submit --wait -- sh gate open
      slurm_jobs %i | wc -l

      # The controller acts on the first submission only after the second has started.
      intercept_sbatch <<<'printf "%q " "$sbatch" --wait "$@" >delayed; '"$timed_out"
      gridq submit -- sh gate last; await is 4 running
      stop_hpc TERM; bash delayed >/dev/null; start_hpc
      touch last; gridq wait 4
      xargs <starts; field 1-4 attempts)sh"),
            "1\n1\n2\n3\n3\n4\n1.0 2.0 3.0 4.0\n1 1 1 1\n");
}

TEST_F(Slurm, NeedsBecomeOptionsAndManyTasksGoAsArraysOfASizeThatSlurmTakes) {
  EXPECT_EQ(on_cluster(R"sh(start_slurm MaxArraySize=10
      SQUEUE_STATES=pending SQUEUE_PARTITION=main SBATCH_WAIT=1 slurm_grid 'cores = 16' \
        'slurm_partition = "brief"' 'slurm_options = ["--comment=a b", "--time=4", "--mem-per-cpu=9"]'
      gridq run --cpus 3 --memory 100MB --time-limit 61s -- sh -c 'echo $GRIDQ_CPUS $SLURM_CPUS_PER_TASK'
      gridq run -- true
      slurm_jobs '%P %C %m %l %k'
      gridq run --array 1-16 -- echo {} | xargs
      (($(slurm_jobs %F | sort -u | wc -l) <= 2 + 4))
      code gridq run --time-limit 300ms -- sleep 600)sh"),
            "3 3\nbrief 3 96M 2:00 a b\nbrief 1 9M 4:00 a b\n"
            "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16\n"
            "gridq: job 4 failed: ran past its time limit of 300ms\n[124]\n");
}

TEST_F(Slurm, CancelEndsPendingAndRunningJobsAndNoOthers) {
  EXPECT_EQ(on_cluster(R"sh(start_slurm; slurm_grid 'cores = 16'
      sbatch --quiet --cpus-per-task 6 --job-name gridq-hpc-other --output /dev/null --wrap 'sleep 600'
      await slurm_has 1 running
      gridq submit --array 1-4 -- sh -c 'echo $$ >pid.{}; exec sh gate never'
      await at_least 2 1 running; await slurm_has 2 pending
      field 1 state
      gridq cancel 1.3; await slurm_has 1 pending
      await test -s pid.1; gridq cancel 1.1; await gone "$(<pid.1)"
      await is 1 'cancelled running cancelled running'
      scancel "$(slurm_jobs %i | grep _1)"; await is 1.2 failed
      field 1.2 exit_code; field 1.2 error | sed 's/[0-9_]\+/N/'
      await test -s pid.4; gridq cancel 1; await slurm_has 1 pending,running,completing
      await no_task_folders
      sort starts | xargs; squeue --noheader --format %j)sh"),
            "1\nrunning running waiting waiting\n143\nits Slurm job N was cancelled\n"
            "1.1 1.2 1.4\ngridq-hpc-other\n");
}

TEST_F(Slurm, AnAgentThatWasGivenUpCancelsItsJobsWhenItReturns) {
  EXPECT_EQ(on_cluster(R"sh(start_slurm; slurm_grid 'cores = 16' '[network]' 'lease = "2s"'
      gridq submit --array 1-2 --cpus 8 -- sh gate never
      await at_least 1 1 running; await slurm_has 1 pending
      gridq drain hpc; stop_hpc KILL; await is 1 'waiting waiting'
      slurm_has 2 pending,running
      start_hpc; await slurm_is_idle; await no_task_folders
      slurm_jobs %T | grep -c CANCELLED | sed 's/[12]/some/'; cat starts)sh"),
            "1\nsome\n1.1\n");
}

TEST_F(Slurm, NothingIsLostWhileTheControllerIsAway) {
  EXPECT_EQ(on_cluster(R"sh(start_slurm; slurm_grid
      gridq submit -- sh gate open 3
      gridq submit -- sh -c 'echo $$ >pid; exec sleep 600'
      await is 1-2 'running running'; await test -s pid
      stop_controller
      gridq submit --array 1-2 -- sh gate open
      await grep 'jobs wait for Slurm.*Unable to contact' state/agents/hpc/log
      stop_hpc KILL; start_hpc
      touch open; await is 1 failed
      gridq cancel 2; await gone "$(<pid)"
      field 3 state
      start_controller; gridq wait 3
      field 1-3 exit_code; field 1-3 attempts; sort starts | xargs)sh"),
            "1\n2\n3\nwaiting waiting\n3 null 0 0\n1 1 1 1\n1.0 3.1 3.2\n");
}

TEST_F(Slurm, FilesAndAnyBytesArriveAsTheyWereSent) {
  EXPECT_EQ(on_cluster(R"sh(start_slurm; slurm_grid "slurm_folder = \"a %j 'b' \$c\""
      odd=$'a b\'c"d\\e\n#SBATCH --hold\n$(touch injected)`touch injected`;*,%j\xff\x01'
      gridq run --env "ODD=$odd" -- sh -c 'printf "%s|" "$ODD" "$@"' - "$odd" '' : --array=3 >got
      printf '%s|' "$odd" "$odd" '' : --array=3 | cmp - got; test ! -e injected

      # Its log is partly sent, and its input all there, when the agent dies.
      head -c 3000000 /dev/urandom >"$odd"
      gridq submit --input "$odd" --output out/copy -- sh -c \
        'cat "$0"; until test -e "$1"; do sleep 0.05; done; cat "$0"; cp "$0" out/copy' "$odd" "$PWD/go"
      has_half() { gridq logs 2 | cmp - "$odd"; }
      await has_half; stop_hpc KILL; start_hpc; touch go; gridq wait 2
      cmp "$odd" out/copy; gridq logs 2 | cmp - <(cat "$odd" "$odd"); field 2 attempts

      code gridq run --output missing -- true
      code gridq run -- sh -c 'kill -TERM $$'
      code gridq run --log-limit 3B -- echo 12345)sh"),
            "2\n1\n"
            "gridq: job 3 failed: the output missing: No such file or directory\n[125]\n"
            "gridq: job 4 failed: killed by SIGTERM\n[143]\n"
            "123\n[gridq: output truncated at 3B; see --log-limit]\n[0]\n");
}

TEST_F(Slurm, ATaskWaitsWhileItsStdoutFindsTheDiskFull) {
  EXPECT_EQ(on_cluster(R"sh(start_slurm
      mock=$(dirname "$(command -v gridq)")/../tests/libslow_disk.so
      printf '#!/bin/sh\nDISK_ORDERS=%s LD_PRELOAD=%s exec %s "$@"\n' \
        "$PWD" "$mock" "$(command -v gridq)" >wrapped
      chmod +x wrapped; slurm_grid "slurm_program = '$PWD/wrapped'"
      touch full; gridq submit -- seq 100000 >/dev/null; await test -e obeyed
      rm full; gridq wait 1 2>/dev/null; gridq logs 1 | cmp - <(seq 100000); field 1 attempts)sh"),
            "1\n");
}

TEST_F(Slurm, ATaskStartsAndEndsAsOnAnyResource) {
  EXPECT_THAT(on_cluster(R"sh(start_slurm; slurm_grid
      echo '(sleep 0.5; echo whole >out) & setsid env -i sleep 600 &' >job; chmod +x job
      gridq run --input job --output out -- ./job 2>&1; cat out)sh"),
              AllOf(HasSubstr("[gridq: killed sleep, which outlasted"), HasSubstr("]\nwhole\n")));
}

TEST_F(Slurm, AScriptGetsItsStdinAndACancelBringsItsCheckpointBack) {
  EXPECT_EQ(on_cluster(R"sh(start_slurm; slurm_grid
      echo 'cat >read; trap "mv read saved; exit 0" TERM; touch "$1"; sleep 600 & wait' >job.sh
      echo piped | gridq submit --script job.sh --stdin --checkpoint saved -- "$PWD/ready"
      await test -e ready; await is 1 running
      gridq cancel 1 2>/dev/null >&2; await is 1 cancelled; cat saved)sh"),
            "1\npiped\n");
}

TEST_F(Slurm, WhatSlurmWillNotRunFailsWithItsReason) {
  EXPECT_THAT(
      on_cluster(R"sh(start_slurm
      slurm_grid 'slurm_partition = "brief"' \
        '[resource.bare]' 'executor = "slurm"' 'slurm_poll = "100ms"' 'slurm_program = "/no/gridq"'
      await agent_is bare up
      gridq submit --require @hpc --memory 2GB -- true
      gridq submit --require @hpc --time-limit 1h -- true
      gridq submit --require @hpc -- no-such-program
      gridq submit --require @bare -- true
      gridq wait all 2>/dev/null || field 1-4 error
      field 1-4 exit_code; await slurm_is_idle; gridq down
      sed -i s/brief/absent/ grid.toml; code gridq up grid.toml --detach)sh"),
      AllOf(HasSubstr("on hpc: sbatch: error: Memory specification can not be satisfied"),
            HasSubstr("than the partition allows (Partition"),
            HasSubstr("cannot run no-such-program"),
            HasSubstr("/no/gridq: not found); see slurm_program"), HasSubstr("null null 127 null"),
            HasSubstr(R"(resource.hpc.slurm_partition: Slurm has no partition "absent")")));
}

TEST_F(Slurm, APendingTaskIsTakenBackForAResourceThatComesFreeAndNothingIsOvertaken) {
  EXPECT_EQ(on_cluster(R"sh(start_slurm; slurm_grid '[resource.desk]' 'cores = 1'
      gridq drain desk >/dev/null 2>&1
      stranger=$(sbatch --parsable --exclusive --output /dev/null --wrap 'sleep 100')
      await slurm_has 1 running
      gridq submit -- true >/dev/null
      await slurm_has 1 pending
      gridq drain desk --undo >/dev/null 2>&1
      gridq wait 1 2>/dev/null
      field 1 resource; field 1 attempts
      await slurm_has 0 pending
      scancel "$stranger"

      gridq submit --require @hpc --cpus "$(agent hpc cores)" -- sh gate open >/dev/null
      await is 2 running
      gridq submit --require @hpc --deadline 1s --expire 1s -- true >/dev/null
      await is 3 expired
      field 2 paused; slurm_jobs %T | wc -l
      touch open; gridq wait 2 2>/dev/null)sh"),
            "desk\n1\nfalse\n3\n");
}

TEST_F(Slurm, AJobWaitsWithSlurmsReasonIfOneOfItsPartitionsTakesIt) {
  EXPECT_EQ(on_cluster(R"sh(start_slurm "PartitionName=few Nodes=node MaxCPUsPerNode=2" \
        SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1
      slurm_grid 'slurm_partition = "main,few"'
      stranger=$(sbatch --parsable --exclusive --output /dev/null --wrap 'sleep 100')
      await slurm_has 1 running
      gridq submit --cpus 4 --time-limit 1h -- true
      says() { gridq why 1 | grep "$1"; }
      await says 'its Slurm job 2 is pending (Partition'
      scancel "$stranger"; gridq wait 1
      field 1 attempts; slurm_jobs %P | xargs)sh"),
            "1\n1\nmain main\n");
}

TEST_F(Slurm, AJobThatNoPartitionWillStartFails) {
  EXPECT_THAT(on_cluster(R"sh(start_slurm "PartitionName=wide Nodes=node MinNodes=2"
      slurm_grid 'slurm_partition = "wide"' \
        '[resource.both]' 'executor = "slurm"' 'slurm_poll = "300ms"' 'slurm_partition = "wide,brief"'
      await agent_is both up
      gridq submit --require @hpc -- true
      gridq submit --require @both --time-limit 1h -- true
      await is 1-2 'failed failed'; field 1-2 error)sh"),
              AllOf(HasSubstr("on hpc: it asks for"), HasSubstr("on both: it asks for")));
}

TEST_F(Slurm, AFailedPrologIsAFailedLaunch) {
  EXPECT_EQ(on_cluster(R"sh(printf '#!/bin/sh\nexec mkdir %s/failed-once 2>/dev/null\n' "$PWD" >once
      printf '#!/bin/sh\nif sh %s/once; then exit 1; fi\n' "$PWD" >prolog; chmod +x prolog
      start_slurm "Prolog=$PWD/prolog"; slurm_grid
      gridq submit -- echo ran
      has_drained() { sinfo --list-reasons | grep 'Prolog error'; }
      await has_drained; scontrol update nodename=node state=resume
      gridq wait 1; gridq logs 1; slurm_jobs %T | xargs)sh"),
            "1\nran\nCANCELLED COMPLETED\n");
}

TEST_F(Slurm, AnAccountThatIsCalledInvalidIsPutToSbatch) {
  EXPECT_THAT(on_cluster(R"sh(start_slurm
      intercept_sbatch <<<'"$sbatch" --hold "$@"; cp refuse next-sbatch'
      echo 'cp refuse next-sbatch; echo "sbatch: error: Invalid account" >&2; exit 1' >refuse
      printf '#!/bin/sh\n%s "$@" | sed "s/JobHeld[A-Za-z]*/InvalidAccount/"\n' "$(command -v squeue)" >bin/squeue
      chmod +x bin/squeue; slurm_grid
      gridq submit -- true; await is 1 failed; field 1 error)sh"),
              HasSubstr("sbatch: error: Invalid account"));
}

TEST_F(Slurm, AnOutageAtTheFirstStartIsNoBadConfig) {
  EXPECT_THAT(on_cluster(R"sh(start_slurm; stop_controller
      printf '[broker.main]\n[resource.hpc]\nexecutor = "slurm"\n' >grid.toml
      code gridq agent grid.toml hpc)sh"),
              AllOf(HasSubstr("Slurm does not answer"), HasSubstr("[1]")));
}

TEST_F(Slurm, TheExampleRuns) {
  box.write("example.toml",
            box.run("cat '" + source_file("configs/slurm.toml").string() + "'").out);
  EXPECT_EQ(on_cluster(R"sh(start_slurm "PartitionName=batch Nodes=ALL"
      gridq up example.toml --detach 2>/dev/null; await agent_is cluster up
      gridq run --class bulk --require cluster -- sh -c 'echo $SLURM_JOB_PARTITION')sh"),
            "batch\n");
}

using WithoutSlurm = LiveGrid;

TEST_F(WithoutSlurm, TheResourceDoesNotStartAndSaysWhatIsMissing) {
  box.write("grid.toml", "[broker.main]\n[resource.hpc]\nexecutor = \"slurm\"\n");
  EXPECT_THAT(run(R"sh(code env PATH=/nowhere "$(command -v gridq)" up grid.toml --detach)sh"),
              AllOf(HasSubstr("grid.toml:2: resource.hpc.executor: sbatch is not on the PATH"),
                    HasSubstr("[2]")));
}

}  // namespace
}  // namespace gridq::testing
