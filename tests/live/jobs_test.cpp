// Jobs on one machine, as a user meets them.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using Jobs = LiveGrid;

TEST_F(Jobs, RunRelaysOutputAndExitCodeAndDownLeavesNoProcess) {
  EXPECT_EQ(run(R"sh(gridq up --detach
                     code gridq run -- sh -c 'echo hi; exit 3'
                     gridq down
                     code pgrep -f -- "--dir $GRIDQ_DIR")sh"),
            "hi\n[3]\n[1]\n");
}

TEST_F(Jobs, ArgumentsAndOutputAreBytes) {
  EXPECT_EQ(run(R"sh(gridq run -- printf '%s|' '[a,b]' '' -- --cpus '$HOME; {}' $'\xff\n'
                     head -c 3000000 /dev/urandom >noise
                     gridq run -- cat noise | cmp - noise
                     gridq run -- sh -c 'cat noise >&2' 2>&1 >/dev/null | cmp - noise)sh"),
            "[a,b]||--|--cpus|$HOME; {}|\xff\n|");
}

TEST_F(Jobs, ListingsStayValidForAnyNameAndForJobsThatNeverStarted) {
  EXPECT_THAT(
      run(R"sh(export LC_ALL=C
                       gridq submit --name $'caf\xe9\e[2J' --cpus 9999 -- true
                       gridq cancel 1
                       gridq jobs; gridq why 1; gridq logs 1
                       field 1 resource
                       code gridq wait 1)sh"),
      AllOf(HasSubstr("caf\\xe9\\x1b[2J"), HasSubstr("1 cancelled\nnull\n"), HasSubstr("[3]")));
}

TEST_F(Jobs, EndingsAreToldApart) {
  EXPECT_THAT(
      run(R"sh(code gridq run -- no-such-program
                       code gridq run -- sh -c 'kill -SEGV $$'
                       code gridq run --time-limit 100ms -- sleep 60
                       code gridq run --cwd /no/such/folder -- touch "$PWD/ran"
                       code gridq run --output absent -- true
                       code gridq run --cpu 2 -- true
                       test ! -e ran)sh"),
      AllOf(
          HasSubstr("cannot run no-such-program: No such file or directory; it is not on the job's "
                    "PATH, so install it or give its full path\n[127]"),
          HasSubstr("killed by SIGSEGV\n[139]"), HasSubstr("time limit of 100ms\n[124]"),
          HasSubstr("): cannot enter the folder /no/such/folder: No such file or directory\n[125]"),
          HasSubstr("the output absent: No such file or directory\n[125]"),
          HasSubstr("see `gridq run --help`\n[125]")));
}

TEST_F(Jobs, ArraysExpandPlaceholdersAndOtherJobsDoNot) {
  EXPECT_EQ(run(R"sh(printf '\xef\xbb\xbfa/b.tar.gz \r\n\r\nc d\r\n' >list
                     gridq run --each-line list -- sh -c 'echo "{} {.} {/} {/.} {#} {{} $GRIDQ_JOB.$GRIDQ_TASK $GRIDQ_LINE"'
                     gridq run --array 9,3-5:2 -- echo {}={#}
                     gridq run -- echo {} '{{')sh"),
            "a/b.tar.gz a/b.tar b.tar.gz b.tar 1 {} 1.1 a/b.tar.gz\nc d c d c d c d 2 {} 1.2 c d\n"
            "3=1\n5=2\n9=3\n{} {{\n");
}

TEST_F(Jobs, WaitPrintsTheFirstFailuresAndRetryRunsOnlyThose) {
  EXPECT_THAT(
      run(R"sh(gridq submit --array 1-4 -- sh -c 'test {} != 3 -o -e mended || { echo no luck >&2; exit 7; }'
                       code gridq wait 1
                       touch mended
                       gridq retry 1 --wait
                       field 2 id)sh"),
      AllOf(HasSubstr("3 completed, 1 failed\n  1.3 failed on local: exit code 7\n    no luck\n"),
            HasSubstr("`gridq retry 1`.\n[1]\n2\n2.3\n")));
}

TEST_F(Jobs, DependantsWaitAndAreCancelledIfTheFirstFails) {
  EXPECT_THAT(
      run(R"sh(gridq submit --retries 1 -- sh -c 'until test -e go; do sleep 0.02; done; test -e made || { touch made; false; }'
                       gridq submit --after 1 --input made -- false
                       gridq submit --after 2 -- true
                       gridq why 2
                       touch go
                       code gridq wait all
                       field all state; field all attempts)sh"),
      AllOf(HasSubstr("2 waiting: it comes after job 1"),
            HasSubstr("completed failed cancelled\n2 1 0\n")));
}

TEST_F(Jobs, JobsRetriedTogetherKeepTheirOrder) {
  EXPECT_THAT(
      run(R"sh(gridq submit -- sh -c 'test -e mended && until test -e go; do sleep 0.02; done'
                       gridq submit --after 1 -- true
                       gridq wait all || touch mended
                       gridq retry 2 1; gridq why 4
                       touch go; gridq wait 3-4)sh"),
      HasSubstr("4 waiting: it comes after job 3"));
}

TEST_F(Jobs, TasksThatWaitForAGpuKeepNoOtherFromAFreeCore) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.r]\ncores = 4\ngpus = 1'
                     gridq submit --gpus 1 --array 1-8 -- sleep 600; await is 1.1 running
                     gridq submit --gpus 1 --deadline 1h -- true
                     timeout 60 gridq run -- echo untimed
                     timeout 60 gridq run --deadline 2h -- echo timed)sh"),
            "1\n2\nuntimed\ntimed\n");
}

TEST_F(Jobs, OutputsAreNotPartlyDeliveredNorSentAsInputs) {
  EXPECT_EQ(run(R"sh(mkdir -p work/{two,.gridq-0}; cd work; echo old >one
                     gridq run --output one --output two -- sh -c 'echo new >one; echo new >two' || cat one
                     gridq run --input . --output own -- sh -c 'ls -A; mkdir -m 700 own'
                     stat -c %a own)sh"),
            "old\none\ntwo\n700\n");
}

TEST_F(Jobs, CtrlCCancelsARunWhoseReaderHasStalled) {
  EXPECT_EQ(run(R"sh(mkfifo pipe; exec 3<>pipe
                     gridq run -- sh -c 'head -c 500000 /dev/zero; sleep 600' >pipe &
                     head -c 1 <&3 >/dev/null
                     kill -INT $!; await is 1 cancelled; code wait $!)sh"),
            "[130]\n");
}

TEST_F(Jobs, AJobThatFitsNowhereSaysSoAtSubmit) {
  EXPECT_THAT(run(R"sh(grid <<<$'[resource.small]\ncores = 2'
                       code gridq submit --cpus 3 -- true
                       gridq submit --require fast -- true 2>/dev/null
                       gridq why 2)sh"),
              AllOf(HasSubstr("it fits no resource: small has 2 of the 3 cpus"),
                    HasSubstr(R"(small lacks the tag "fast")")));
}

TEST_F(Jobs, OnlyThePrivateGridPassesTheEnvironmentAndEachAttemptHasItsOwnTmpdir) {
  EXPECT_EQ(run(R"sh(show='echo "$A|$B|$C|$(ls "$TMPDIR" && touch "$TMPDIR/x" && echo empty)"'
                     gridq up --detach
                     for _ in 1 2; do A=1 TMPDIR=/no/such gridq run -- sh -c "$show"; done
                     gridq down
                     grid <<<'[resource.r]'
                     A=1 B=2 gridq run --env B --env C=3 -- sh -c "$show")sh"),
            "1|||empty\n1|||empty\n|2|3|empty\n");
}

TEST_F(Jobs, RunningTasksGetDifferentGpus) {
  EXPECT_EQ(run(R"sh(unset CUDA_VISIBLE_DEVICES
                     grid <<<$'[resource.r]\ncores = 4\ngpus = 2'
                     gridq run --gpus 1 --array 1-2 -- sh -c 'touch {}; until test -e 1 -a -e 2; do sleep 0.02; done; echo $CUDA_VISIBLE_DEVICES' | sort
                     gridq run -- sh -c 'echo "<${CUDA_VISIBLE_DEVICES-unset}>"')sh"),
            "0\n1\n<>\n");
}

TEST_F(Jobs, StagedPathsStayInsideTheFolderAndOutputsComeOnlyOnSuccess) {
  EXPECT_THAT(run(R"sh(mkdir -p in/deep; echo data >in/deep/file
                       gridq run --input in --output out -- cp -r in out
                       cat out/deep/file
                       code gridq run --output half -- sh -c 'echo x >half; false'
                       code gridq submit --input ../x -- true
                       code gridq submit --each-line <(echo /etc/x) --output {} -- true
                       code gridq run --output link -- ln -s "$PWD/in/deep/file" link
                       test ! -e half -a ! -e link -a -z "$(ls -d .gridq-* 2>/dev/null)")sh"),
              AllOf(HasSubstr("data\n[1]\n"), HasSubstr(R"(--input: "../x" is outside)"),
                    HasSubstr(R"(--output: "/etc/x" is outside)"),
                    HasSubstr("link is a link out of the job's folder")));
}

TEST_F(Jobs, LogsCanBeFollowedAndAreCappedWithAMark) {
  EXPECT_EQ(
      run(R"sh(gridq submit -- sh -c 'echo one; until test -e go; do sleep 0.02; done; echo two' >/dev/null
                     gridq logs --follow 1 >seen &
                     await grep one seen
                     touch go; wait; cat seen
                     gridq run --log-limit 4B -- seq 100000 2>&1)sh"),
      "one\ntwo\n1\n2\n\n[gridq: output truncated at 4B; see --log-limit]\n");
}

TEST_F(Jobs, AClosedPipeEndsQuietlyAndEndsARun) {
  EXPECT_EQ(run(R"sh(gridq submit --cpus 9999 --array 1-100000 -- true &>/dev/null
                     { gridq jobs --json | head -n 1; gridq run -- yes | head -n 1; } 2>&1
                     field 2 state)sh"),
            "[\ny\ncancelled\n");
}

TEST_F(Jobs, CtrlCHalfwayThroughFiveHundredFilesThenRetryTheRest) {
  EXPECT_THAT(run(R"sh(for i in {1..500}; do echo "text $i" >"$i.txt"; echo "$i.txt"; done >files
                       gridq submit --wait --each-line files -- sh -c \
                         'while test {#} -gt 250 -a ! -e go; do sleep 0.02; done; tr a-z A-Z <{} >{.}.up; echo {} >>done' 2>said &
                       await at_least 250 1 completed
                       kill -INT $!; code wait $!; cat said
                       gridq down; touch go
                       gridq retry last --wait 2>&1
                       echo "$(wc -l <done) $(sort -u done | wc -l) $(cat 500.up)")sh"),
              AllOf(HasSubstr("[130]"), HasSubstr("250 completed, 250 cancelled. `gridq retry 1`"),
                    HasSubstr("2\n250 completed\n500 500 TEXT 500\n")));
}

}  // namespace
}  // namespace gridq::testing
