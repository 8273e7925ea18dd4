// gridq's sbatch and its kin, as workflow tools and old scripts call them.
#include <fmt/core.h>

#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class SlurmCommands : public LiveGrid {
 protected:
  std::string on_grid(const std::string& script) const {
    return run(R"sh(PATH=$(gridq slurm-path):$PATH
                    grid <<<$'[class.quick]\ndeadline = "1h"\n[resource.r]\ncores = 4\nmemory = "8GiB"
                              gpus = 1\ntags = ["big"]'
                    await agent_is r up
                    )sh" +
               script);
  }
};

TEST_F(SlurmCommands, TheCallsOfSnakemakesPluginAreAnsweredAndItsRulesAreLearnedApart) {
  EXPECT_EQ(
      on_grid(R"sh(mkdir logs; sinfo -o %P | grep -F '*'; scontrol show config | grep -c MinJobAge
      submit() {
        sbatch --parsable --job-name 5f3a --output "$PWD/logs/%j.log" --export=ALL --comment "$1" \
          -A lab -p all -t 5 --mem 100 --requeue --ntasks=1 --cpus-per-task=2 -D "$PWD" --wrap="$2"
      }
      submit rule_map_wildcards_a 'srun -n1 --cpu-bind=q echo mapped'; submit rule_sum 'exit 3'
      submit rule_map_wildcards_b 'sleep 600'; await is 1-3 'completed failed running'
      sbatch --quiet --wrap true
      squeue --format='%i|%T' --states=all --noheader --name 5f3a; scancel 3 --clusters=all
      sacct -X --parsable2 --clusters all --noheader --format=JobIdRaw,State \
        --starttime 2026-03-01T08:00 --endtime now --name 5f3a
      cat logs/1.log; field 1-3 name; sacctmgr -n -s list user "$(id -un)" format=account%20 | grep lab)sh"),
      "all*\n1\n1\n2\n3\n1|COMPLETED\n2|FAILED\n3|RUNNING\n1|COMPLETED\n2|FAILED\n3|CANCELLED\n"
      "mapped\nrule_map rule_sum rule_map\nlab\n");
}

TEST_F(SlurmCommands, AnArraysWaitingTasksShareARowAndEachTaskHasAnIdOfItsOwn) {
  EXPECT_EQ(
      on_grid(R"sh(sbatch -Q --array=0-9%1 --wrap 'echo $SLURM_JOB_ID >id; exec sleep 600'
      await test -s id; await is 1.0 running; scancel 1_5 '1_[7-8]'; squeue -h -o '%i %t %R'
      scancel -t PD --me; scancel "$(<id)"; sacct -n -j 1_0,1_9 -o jobid,state%5,exitcode)sh"),
      "1_0 R r\n1_[1-4,6,9%1] PD (JobArrayTaskLimit)\n"
      "1_0          CANC+      0:0 \n1_0.batch    CANC+      0:0 \n1_9          CANC+      0:0 \n");
}

TEST_F(SlurmCommands, PartitionsGpusAndDeadlinesBecomeGridqsOwn) {
  EXPECT_EQ(on_grid(R"sh(shown() { gridq show last --json | jq -c "$1"; }
      sbatch -QH -p quick --gres=gpu:big:1 --mem-per-cpu=1G -n2 --nice=5 --wrap true
      shown '[.class, .priority, .needs.cpus, .needs.memory, .needs.gpus + 0, .needs.tags]'
      sbatch -QH -p big --exclusive --wrap true; shown '[.needs.cpus, .needs.tags]'
      GRIDQ_DEADLINE=2h sbatch -QH --wrap true; gridq show last | grep -c '^  Deadline'
      sbatch -QH --deadline=now+1 --wrap true; await is last expired; sacct -nPX -j 4 -o state)sh"),
            "[\"quick\",-5,2,2147483648,1,[\"big\"]]\n[4,[\"big\"]]\n1\nDEADLINE\n");
}

TEST_F(SlurmCommands, AWarningReachesTheStepsOrWithBOnlyTheScript) {
  box.write("job", R"sh(#!/bin/bash
#SBATCH --time=1 --output=%j
trap 'echo script; kill $!' USR1
srun bash -c 'trap "echo step; exit" USR1; while sleep 0.02; do :; done' &
wait; exit 0
)sh");
  EXPECT_EQ(on_grid(R"sh(sbatch -Q --signal=USR1@55 job; sbatch -Q --signal=B:10@55 job
                         gridq wait; cat 1 2)sh"),
            "step\nscript\n");
}

TEST_F(SlurmCommands, SrunOutsideAJobWaitsForItsCommand) {
  EXPECT_EQ(on_grid(R"sh(code srun -c2 sh -c 'echo $SLURM_JOB_ID $SLURM_STEP_ID $GRIDQ_CPUS; exit 5'
                         code sbatch -QW -a 1-3 --wrap 'exit $SLURM_ARRAY_TASK_ID')sh"),
            "1 0 2\n[5]\n[3]\n");
}

TEST_F(SlurmCommands, WhatCannotBeHonouredIsRefusedWithTheReasonAndNothingIsStored) {
  EXPECT_THAT(
      on_grid(R"sh(for flag in -N2 -c5 -plong --time=1:2:3:4 --mem=1.5G -dafternotok:1 -dafterok:9 \
                               --gres=mps:1 -Lmatlab '-Ca|b' -xr --frobnicate -a5-1; do
                             code sbatch "$flag" --wrap true
                           done
                           printf '#!/bin/sh\n#SBATCH -J a b\n' >words; code sbatch words
                           printf '#!/bin/sh\r\n' | code sbatch; echo ls | code sbatch
                           code srun -n2 true; echo "stored: $(field all id)")sh"),
      AllOf(HasSubstr("--nodes: a gridq job runs on one node"),
            HasSubstr("No node of all has cpus=5"), HasSubstr("invalid partition specified: long"),
            HasSubstr("\"1:2:3:4\" is no time"), HasSubstr("but not \"afternotok:1\""),
            HasSubstr("\"9\" is no whole job"), HasSubstr("'--frobnicate' is unknown"),
            HasSubstr("words:2: \"b\" is no option"), HasSubstr("DOS line breaks"),
            HasSubstr("starts one task, not 2"), ::testing::Not(HasSubstr("[0]")),
            ::testing::EndsWith("stored: \n")));
}

class BesideRealSlurm : public LiveGrid {
 protected:
  void SetUp() override {
    if (box.run(prelude_ + "type slurmctld slurmd sbatch; isolated true").exit_code != 0) {
      GTEST_SKIP() << "Slurm is not installed, or this user cannot make namespaces";
    }
  }

  std::string on_cluster(const std::string& script) const {
    box.write("script.sh", prelude_ + script);
    return run(prelude_ + "isolated bash script.sh");
  }

 private:
  std::string prelude_ =
      fmt::format("source '{}'\nsource '{}'\n", source_file("tests/support/helpers.sh").string(),
                  source_file("tests/live/executors/slurm.sh").string());
};

TEST_F(BesideRealSlurm, JobScriptsGiveTheSameFilesExitCodesAndStates) {
  const std::string scripts = source_file("tests/client/slurm/job_scripts.sh");
  on_cluster(fmt::format("start_slurm; mkdir real; cd real; '{}'", scripts));
  EXPECT_EQ(run(fmt::format(R"sh(PATH=$(gridq slurm-path):$PATH; grid <<<$'[resource.r]\ncores = 8'
                                 await agent_is r up; mkdir ours; (cd ours; '{}' >/dev/null)
                                 diff -r real ours; ls ours/*/states | wc -l)sh",
                            scripts)),
            "23\n");
}

TEST_F(BesideRealSlurm, AResourceThatFrontsItNeverCallsGridqsOwnCommands) {
  EXPECT_EQ(on_cluster(R"sh(start_slurm; PATH=$(gridq slurm-path):$PATH slurm_grid
                            gridq run -- printenv SLURMD_NODENAME; field all id)sh"),
            "node\n1\n");
}

}  // namespace
}  // namespace gridq::testing
