// What a live grid learns, and keeps.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using LiveLearning = LiveGrid;

TEST_F(LiveLearning, AHostThatFailsEveryTaskIsSetAsideAndSwallowsFew) {
  EXPECT_THAT(run(R"sh(grid <<<$'[resource.good]\ncores = 1\n[resource.broken]\ncores = 1'
                       gridq submit --wait --array 1-100 -- sh -c 'test $GRIDQ_RESOURCE = good && sleep 0.03' || true
                       agent broken remark
                       test "$(count 1 failed)" -lt 30)sh"),
              HasSubstr("set aside"));
}

TEST_F(LiveLearning, AJobThatFailsEverywhereBlamesNoHost) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.r]\ncount = 2\ncores = 1'
                     gridq submit --wait --array 1-100 -- false || true
                     echo "$(count 1 failed) <$(agent r-1 remark)$(agent r-2 remark)>")sh"),
            "1\n100 <>\n");
}

TEST_F(LiveLearning, EachProgramFindsItsHostAndStillHasItAfterARestart) {
  // Each program takes a time that is far longer on the host that is not its own.
  EXPECT_THAT(run(R"sh(grid <<<$'[resource.left]\ncores = 2\n[resource.right]\ncores = 2'
                       job() {
                         gridq submit --wait --name "$1" -- \
                           sh -c 'if test $GRIDQ_RESOURCE = $0; then sleep 0.02; else sleep 0.8; fi' "$1"
                       }
                       rounds() {
                         for _ in $(seq "$1"); do
                           job left >>left.ids & job right >>right.ids; wait
                         done 2>/dev/null
                       }
                       at_home() {
                         for name in left right; do
                           gridq jobs $(tail -n 5 $name.ids) --json |
                             jq "map(select(.resource == \"$name\")) | length >= 3"
                         done
                       }
                       rounds 20; at_home
                       gridq down 2>/dev/null; gridq up --detach 2>/dev/null
                       await agent_is left up; await agent_is right up
                       rounds 5; at_home
                       gridq learned; gridq why last)sh"),
              AllOf(::testing::StartsWith("true\ntrue\ntrue\ntrue\n"),
                    ::testing::ContainsRegex("left +left +[0-9.]+m?s +0% "), HasSubstr("PRICE"),
                    ::testing::ContainsRegex("wait .*, run .*, price .*, risk ")));
}

TEST_F(LiveLearning, AStateTrainedInSimulationIsLoadedAndOutlastsRestarts) {
  box.write("grid.toml", R"(sim.duration = "300s"
                            broker.main = {}
                            resource = { fast.speed = "300MIPS", slow.speed = "100MIPS" }
                            workload = [{ deadline = "1s", rate = "3/s", work = "100MI" }]
                            )");
  EXPECT_THAT(run(R"sh(gridq sim grid.toml --save-learned trained >/dev/null
                       gridq learned trained/main.json >expected
                       echo 'policy.learned = "trained"' >>grid.toml
                       gridq up grid.toml --detach; gridq down
                       rm -r trained
                       gridq up --detach; gridq down
                       gridq learned main | diff - expected; cat expected
                       echo '{"damaged' >state/agents/main/learned.json
                       gridq up --detach; cat state/agents/main/learned.json.*.unread)sh"),
              AllOf(HasSubstr("slow"), HasSubstr(R"({"damaged)")));
}

}  // namespace
}  // namespace gridq::testing
