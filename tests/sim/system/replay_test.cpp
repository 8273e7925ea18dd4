// `gridq sim --replay`, and the history of a simulation.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Replaying : public LiveGrid {
 protected:
  /// A job of 1 s on r-1 and one of 2 s on r-2 come together every ten seconds, with 3 s allowed.
  void SetUp() override {
    std::string history = "name,resource,node_cores,run_time,submitted,response,class,deadline\n";
    for (int round = 0; round < 20; ++round) {
      for (const std::string cells : {"r-1,1,1,@,1", "r-2,1,2,@,2"}) {
        history +=
            "job," + std::string{cells}.replace(8, 1, std::to_string(10 * round)) + ",fast,3\n";
      }
    }
    box.write("history.csv", history);
    box.write("grid.toml",
              "class.fast.deadline = '3s'\nbroker.main = {}\n"
              "resource.r = { count = 2, speed = '7MIPS' }\n");
  }

  /// The jobs, the misses and the mean response.
  std::string outcome(const std::string& flags) const {
    return run("gridq sim grid.toml --replay-from history.csv --policy round-robin --json " +
               flags +
               " | jq -c '.runs[0] | [.jobs, .missed, (.classes.fast.mean_response * 100 | round / "
               "100)]'");
  }
};

TEST_F(Replaying, GivesBackWhatHappenedAndWhatWouldHave) {
  EXPECT_EQ(outcome(""), "[40,0,1.5]\n");
  EXPECT_EQ(outcome("--since 15s"), "[4,0,1.5]\n");
  EXPECT_EQ(outcome("--set resource.r-1.count=0"), "[40,20,3]\n");
  EXPECT_EQ(outcome("--set resource.r-2.speed=1000MIPS"), "[40,0,1]\n");
  EXPECT_EQ(outcome("--set resource.r.speed=2000MIPS"), "[40,0,0.5]\n");
  EXPECT_EQ(outcome("--set class.fast.deadline=1.5s"), "[40,20,1.5]\n");
}

TEST_F(Replaying, ANewMemberIsAsFastAsItsGroup) {
  EXPECT_THAT(
      run("gridq sim grid.toml --replay-from history.csv --set resource.r.count=3 --out out >&2\n"
          "grep speed out/replay/grid.toml | tr -dc '0-9.\\n' | cut -d. -f1"),
      "1000\n500\n750\n");
}

TEST_F(Replaying, SaysWhatIsWrong) {
  EXPECT_THAT(run(R"sh(replay() { code gridq sim grid.toml --replay-from "$@"; }
                       replay history.csv --set resource.r-9.count=0
                       replay history.csv --set resource.r.count=0
                       replay - <<<$'name,resource,run_time\na,r,1'
                       code gridq sim grid.toml --teach
                       code gridq sim)sh"),
              AllOf(HasSubstr(R"(unknown resource "r-9")"), HasSubstr("leaves no resource"),
                    HasSubstr("no job with a submission time"), HasSubstr("go with --replay"),
                    HasSubstr("name a config")));
}

TEST_F(Replaying, ASimulationsHistoryShowsItsSpeedsAndReplaysToItsResponse) {
  box.write("source.toml", R"(sim.duration = "300s"
      broker.main = {}
      resource = { fast.speed = "300MIPS", slow.speed = "100MIPS" }
      workload = [{ rate = "1/s", input = { mean = "100kB", cv = 1 }, work_per_byte = "0.001MI" }])");
  EXPECT_THAT(
      run(R"sh(response() { gridq sim --json "$@" | jq .runs[0].classes.untimed.mean_response; }
                       recorded=$(response source.toml --save-history simulated.csv)
                       replayed=$(response --replay-from simulated.csv 2>said)
                       jq -n "$replayed / $recorded | . > 0.95 and . < 1.05"
                       cat said)sh"),
      AllOf(::testing::StartsWith("true"), HasSubstr(" 333MIPS")));
}

TEST_F(Replaying, ReadsALiveGridAndTeachesItWhileItRuns) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.r]\ncount = 2\ncores = 1'
                     gridq submit --wait --deadline 1ms --array 1-6 -- true >/dev/null
                     gridq history import history.csv >&2
                     gridq sim --replay --since 1h --json | jq -c '.runs[0] | [.jobs, .missed]'
                     gridq sim --replay --set resource.r.speed=100MIPS --teach --save-learned twin >&2
                     gridq learned twin/main.json | sed -n '/^placement/,$p' >expected
                     grep -q r-1 expected
                     taught() { gridq status && gridq learned main | grep -Fxf - expected | cmp - expected; }
                     await taught)sh"),
            "[6,6]\n");
}

}  // namespace
}  // namespace gridq::testing
