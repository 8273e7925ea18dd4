// What a task starts with, and what is said when it cannot start.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

using TaskStarts = LiveGrid;

TEST_F(TaskStarts, OnThePrivateGridItHasItsSubmittersShell) {
  EXPECT_EQ(
      run(R"sh(show='umask; ulimit -Ss; ulimit -Sn; ulimit -Hn; ulimit -Sc; nice; taskset -cp $$ | cut -d: -f2'
                     cpu=$(taskset -cp $$ | grep -o '[0-9]*$')
                     (umask 022; ulimit -Ss 2048; ulimit -Sn 256; nice -n 3 taskset -c "$cpu" gridq run -- true)
                     diff <(gridq run -- bash -c "$show") <(bash -c "$show")
                     umask 077; ulimit -Ss 4096; ulimit -n 500
                     as_is() { nice -n 5 taskset -c "$cpu" "$@"; }
                     diff <(as_is gridq run -- bash -c "$show") <(as_is bash -c "$show")
                     gridq run --output file -- touch file; stat -c %a file)sh"),
      "600\n");
}

TEST_F(TaskStarts, AnUnprivilegedResourceThatWasStartedWorseIsReplacedOnceIdle) {
  EXPECT_EQ(run(R"sh(mkdir open; cp "$(command -v gridq)" open; chmod 755 .; chmod 777 open; cd open
                     as_user=(); ((EUID > 0)) || as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
                     user() { GRIDQ_DIR=$PWD/state "${as_user[@]}" "$@"; }
                     trap 'user ./gridq down' EXIT
                     (ulimit -n 300; user ./gridq submit -- sleep 600)
                     user ./gridq submit -- true 2>&1 | grep -v forecast
                     user ./gridq cancel 1 2>/dev/null; user ./gridq wait all 2>/dev/null || true
                     diff <(user ./gridq run -- sh -c 'ulimit -Hn') <(ulimit -Hn))sh"),
            "1\ngridq: the private grid was started with lower hard limits, and keeps that until "
            "it is idle\n2\n");
}

TEST_F(TaskStarts, TheKernelWouldKillItBeforeItsAgent) {
  EXPECT_EQ(
      run(R"sh(gridq run -- sh -c 'echo $(($(cat /proc/self/oom_score_adj) > $(cat /proc/$PPID/oom_score_adj)))')sh"),
      "1\n");
}

TEST_F(TaskStarts, TmpdirIsShortAndCleanWhateverCameBefore) {
  EXPECT_EQ(
      run(R"sh(export GRIDQ_DIR=$PWD/state-of-a-user-whose-home-lies-deep-in-a-departments-tree
                     show='echo $((${#TMPDIR} < 60)) $(stat -c "%F %a" "$TMPDIR") $(ls -A "$TMPDIR/")'
                     mkdir mine
                     for spoil in 'chmod 500 $TMPDIR' 'rmdir $TMPDIR' 'touch $TMPDIR/.x' 'rmdir $TMPDIR; ln -s $PWD/mine $TMPDIR'; do
                       gridq run -- sh -c "$spoil"; gridq run -- sh -c "$show"
                     done | uniq
                     spare=$(gridq run -- printenv TMPDIR); rmdir "$spare"; gridq run -- sh -c "$show"
                     spare=$(gridq run -- printenv TMPDIR); gridq down; test ! -e "$spare"; test -d mine)sh"),
      "1 directory 700\n1 directory 700\n");
}

TEST_F(TaskStarts, ExplicitCpusSetTheThreadCountsThatTheUserHasNot) {
  EXPECT_EQ(run(R"sh(unset OMP_NUM_THREADS MKL_NUM_THREADS GOMAXPROCS
                     show=(sh -c 'echo "$OMP_NUM_THREADS,$MKL_NUM_THREADS,$GOMAXPROCS"')
                     gridq run -- "${show[@]}"
                     gridq run --cpus 1 -- "${show[@]}"
                     OMP_NUM_THREADS=7 gridq run --cpus 1 -- "${show[@]}"
                     gridq run --cpus 1 --env MKL_NUM_THREADS=5 -- "${show[@]}"
                     GRIDQ_THREADS=4 OMP_NUM_THREADS=4 gridq run --cpus 1 -- "${show[@]}")sh"),
            ",,\n1,1,1\n7,,1\n1,5,1\n1,1,1\n");
}

TEST_F(TaskStarts, AScriptWithoutAShebangRunsInSh) {
  EXPECT_EQ(run(R"sh(mkdir bin; echo 'echo "$0 $#"' >bin/job; chmod +x bin/job
                     gridq run -- bin/job 'a b'; PATH=bin:$PATH gridq run -- job)sh"),
            "bin/job 1\nbin/job 0\n");
}

TEST_F(TaskStarts, AProgramThatCannotStartIsToldWhyAndWhatToDo) {
  EXPECT_THAT(
      run(R"sh(printf '#!/bin/sh\n' | tee here.sh >plain.sh
               printf '#!/no/python -u\n' >lost.py
               printf '#!/bin/sh\r\n' >dos.sh
               printf '#!/usr/bin/env sh\r\n' >env.sh
               printf '\xef\xbb\xbf#!/bin/sh\n' >marked.sh
               printf 'MZ\0\0' >windows
               cp /bin/true foreign; printf '\x2b\0' | dd of=foreign bs=1 seek=18 conv=notrunc status=none
               sed 's|/ld-linux|/no-linux|' /bin/true >alien
               chmod +x here.sh lost.py dos.sh env.sh marked.sh windows foreign alien
               ln -s nowhere link; mkdir folder
               for program in here.sh ./{plain.sh,lost.py,dos.sh,env.sh,marked.sh,windows,foreign,alien,link,folder} 'echo a'; do
                 gridq submit -- "$program"
               done
               gridq submit --scratch -- ./here.sh
               gridq wait all || true; field all error; gridq logs 5 2>&1)sh"),
      AllOf(HasSubstr("write ./here.sh"), HasSubstr("`chmod +x ./plain.sh`"),
            HasSubstr("interpreter /no/python is missing"), HasSubstr("`dos2unix ./dos.sh`"),
            HasSubstr("`dos2unix ./env.sh`"), HasSubstr("./marked.sh: a byte order mark"),
            HasSubstr("./windows: it is neither a script nor a program"),
            HasSubstr("built for the ELF machine 43 architecture"),
            HasSubstr("./alien: its loader /"), HasSubstr("link to nowhere"),
            HasSubstr("./folder: it is a folder"), HasSubstr("put `sh -c` before"),
            HasSubstr("add --input ./here.sh")));
}

TEST_F(TaskStarts, AResourceOffersOnlyTheGpusThatItCanSee) {
  EXPECT_EQ(run(R"sh(CUDA_VISIBLE_DEVICES=1,1,-1,2 grid <<<$'[resource.r]\ncores = 2\ngpus = 2'
                     agent r gpus; agent r remark | cut -d, -f1
                     gridq run --gpus 1 --array 1-2 -- sh -c 'mkdir held; echo $CUDA_VISIBLE_DEVICES; sleep 0.3; rmdir held' 2>&1)sh"),
            "1\noffers 1 of its 2 GPUs\n1\n1\n");
}

TEST_F(TaskStarts, ResourcesOfOneMachineHaveDifferentGpus) {
  EXPECT_EQ(run(R"sh(unset CUDA_VISIBLE_DEVICES
                     grid <<<$'[resource.a]\ngpus = 2\n[resource.b]\ngpus = 1'
                     gridq run --require @a --gpus 2 -- printenv CUDA_VISIBLE_DEVICES
                     gridq run --require @b --gpus 1 -- printenv CUDA_VISIBLE_DEVICES)sh"),
            "0,1\n2\n");
}

TEST_F(TaskStarts, AResourceShortOfDescriptorsRunsFewerSaysSoAndRecovers) {
  EXPECT_EQ(run(R"sh(for sharing in smart static; do
                       printf '[policy]\nsharing = "%s"\n[resource.r]\ncores = 40' $sharing | grid
                       prlimit --pid "$(agent r pid)" --nofile=80:
                       remark_is() { [[ $(agent r remark) == $1 ]]; }
                       exec 7>gate; flock 7
                       gridq submit --array 1-40 -- sh -c 'seq 9000; flock -s gate true' >/dev/null
                       await remark_is 'short of file descriptors*'
                       (($(count last running) < 20))
                       prlimit --pid "$(agent r pid)" --nofile=1000:
                       await at_least 40 last running; await remark_is ''
                       flock -u 7; gridq wait last 2>&1
                       prlimit --pid "$(agent r pid)" --nofile=80:
                       gridq submit --wait --array 1-200 -- seq 9000 2>&1 >/dev/null
                       gridq jobs --json | jq 'map(.attempts) | max'
                       gridq down
                     done)sh"),
            "40 completed\n200 completed\n1\n40 completed\n200 completed\n1\n");
}

}  // namespace
}  // namespace gridq::testing
