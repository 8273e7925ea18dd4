// What becomes of the processes that outlast a task's first one.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

using Leftovers = LiveGrid;

TEST_F(Leftovers, ATrailingWriterFinishesItsOutputUnremarked) {
  EXPECT_EQ(
      run(R"sh(gridq run --output n.gz -- bash -c 'seq 300000 > >(sleep 0.5; sort -r | gzip -9 >n.gz)' 2>&1
                     zcat n.gz | wc -l; field 1 error)sh"),
      "300000\nnull\n");
}

TEST_F(Leftovers, OneThatIsKilledWithAnOutputOpenFailsTheTask) {
  EXPECT_THAT(
      run(R"sh(code gridq run --output out -- sh -c 'mkdir out; sleep 600 >out/half &'
                       test ! -e out)sh"),
      AllOf(HasSubstr("killed sleep, which outlasted the command and was still writing half"),
            HasSubstr("[125]")));
}

TEST_F(Leftovers, ADaemonIsEndedAndReportedWithItsOwnTaskOnly) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.r]\ncores = 2'
                     cat >daemon.sh <<<'(setsid env -i sleep 600 >log 2>&1 & echo $! >$1); eval "$2"'
                     gridq submit -- sh daemon.sh other 'sleep 600'; await test -s other
                     gridq run -- sh daemon.sh own 2>&1
                     gone "$(<own)"; kill -0 "$(<other)"; field 2 state; field 2 error)sh"),
            "1\n[gridq: killed sleep, which outlasted the command; have the command wait for what "
            "it starts, or end it]\ncompleted\nkilled sleep, which outlasted the command\n");
}

TEST_F(Leftovers, TheirTimeStandsStillWhileTheTaskIsPaused) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.r]\ncores = 1'
                     gridq submit -- sh -c '(until test -e go; do sleep 0.1; done; echo whole >out) & echo $$ >pid'
                     await test -s pid; await gone "$(<pid)"
                     gridq run --deadline 10s -- sh -c 'sleep 4; touch go'
                     gridq wait 1; cat out)sh"),
            "1\nwhole\n");
}

TEST_F(Leftovers, ATimeLimitEndsThemWithoutFailingACommandThatKeptIt) {
  EXPECT_EQ(run(R"sh(gridq run --time-limit 2s -- sh -c 'while :; do :; done &' 2>/dev/null
                     gridq jobs 1 --json | jq -r '.[0] | .run_time < 20, .error')sh"),
            "true\nkilled sh, which outlasted the command\n");
}

}  // namespace
}  // namespace gridq::testing
