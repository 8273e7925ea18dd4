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
