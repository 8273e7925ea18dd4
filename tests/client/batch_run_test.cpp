// `gridq batch run` on live grids.
#include <fmt/core.h>

#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

class BatchRun : public LiveGrid {
 protected:
  std::string on_two_nodes(const std::string& script) const {
    return run(
        R"sh(grid <<<$'[network]\nlease = "1s"\n[resource.a]\ncores = 1\n[resource.b]\ncores = 1'
                    tasks() { jq -r "[.tasks[] | $1 | tostring] | join(\" \")" "${2:--}"; }
                    )sh" +
        script);
  }
};

TEST_F(BatchRun, TheExampleRunsOnThePrivateGrid) {
  std::filesystem::copy(source_file("configs/batch/chains.csv"), box.path());
  EXPECT_THAT(run("gridq batch run chains.csv --out o; zcat large.txt.gz | wc -l"),
              ContainsRegex("6 completed in .*s; replan predicted .*\n400000\n"));
  EXPECT_THAT(box.read("o/run.html"), HasSubstr("large/pack"));
}

TEST_F(BatchRun, EveryMethodKeepsChainsInOrderAndTasksOnTheirNodes) {
  box.write("t.csv",
            "chain,name,time,nodes,command\n"
            "x,1,1,b,echo $GRIDQ_BATCH_TASK$GRIDQ_RESOURCE >$GRIDQ_CHAIN\n"
            "x,2,1,a,echo $GRIDQ_BATCH_TASK$GRIDQ_RESOURCE >>$GRIDQ_CHAIN\n"
            "x,3,1,b,echo $GRIDQ_BATCH_TASK$GRIDQ_RESOURCE >>$GRIDQ_CHAIN\n"
            ",other,2,,true\n");
  EXPECT_EQ(on_two_nodes(R"sh(for method in random greedy mip replan; do
                                gridq batch run t.csv --method $method --json | jq .completed >n
                                cat n x | xargs
                              done | uniq -c | xargs)sh"),
            "4 4 1b 2a 3b\n");
}

TEST_F(BatchRun, ASavedPlanRunsAsPlannedAndStagesFilesAlongAChain) {
  box.write("t.csv",
            "chain,name,time,input,output,command\n"
            "x,make,1,,one,echo 1 >one\nx,copy,1,one,two,cp one two\n,long,4,,,true\n");
  EXPECT_EQ(on_two_nodes(R"sh(gridq batch plan t.csv --nodes a=1,b=2 --method mip --out o >/dev/null
                              gridq batch run o/plan.json --json >run.json
                              tasks .node o/plan.json; tasks .actual.node run.json; cat two)sh"),
            "a a b\na a b\n1\n");
}

TEST_F(BatchRun, ANetRunsOnTheResourcesThatItsTokensName) {
  std::filesystem::copy(source_file("configs/batch"), box.path());
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.desk]\n[resource.big]'
                     gridq batch run learning.cpn --tasks learning-tasks.csv --json >run.json
                     gridq logs "$(jq '.tasks[] | select(.id == "tree/learn").job' run.json)")sh"),
            "learning tree\n");
}

TEST_F(BatchRun, TimesThatAreNotStatedComeFromTheHistory) {
  std::string history = "name,resource,input_size,run_time\n";
  for (int size = 1; size <= 20; ++size) {
    history += fmt::format("wc,a,{0}000,{0}\nwc,b,{0}000,{1}\n", size, 3 * size);
  }
  box.write("history.csv", history);
  box.write("data", std::string(12'000, 'x'));
  box.write(
      "t.csv",
      "name,size,time,command\nby-file,,,wc <'data' >t.csv\nwc,5kB,,true\nstated,,2,wc data\n");
  EXPECT_EQ(on_two_nodes(R"sh(gridq history import history.csv >/dev/null
                              gridq batch plan t.csv --json | tasks '.times[] | round')sh"),
            "12 36 5 15 2 2\n");
}

TEST_F(BatchRun, AFailureSkipsTheRestOfItsChainAlone) {
  box.write("t.csv", "chain,name,command\nx,1,exit 3\nx,2,touch never\ny,1,true\ny,2,true\n");
  const std::string said =
      on_two_nodes(R"sh(gridq batch run t.csv --json 2>&1 >run.json || echo "[$?]"
                                             tasks .state run.json; test ! -e never)sh");
  EXPECT_THAT(said, HasSubstr("4 of 4 tasks have no stated time and no history"));
  EXPECT_THAT(said, ContainsRegex("task x/1 failed on .: exit code 3; see `gridq logs [12]`"));
  EXPECT_THAT(said, ::testing::EndsWith("[1]\nfailed skipped completed completed\n"));
}

TEST_F(BatchRun, TheTasksOfALostNodeRunElsewhere) {
  box.write("work", "[ $GRIDQ_RESOURCE = a ] || { touch began; sleep 600; }; echo >>ran");
  box.write("t.csv", "name,time,command\n1,1,sh work\n2,1,sh work\n3,1,sh work\n4,1,sh work\n");
  EXPECT_EQ(on_two_nodes(R"sh(gridq batch run t.csv --method mip --json >run.json 2>said &
                              await test -e began; kill -KILL "$(agent b pid)"
                              wait $!; grep -x 'gridq: b is down' said; tasks .actual.node run.json
                              jq '[.tasks[].moves] | add' run.json; wc -l <ran; count all waiting)sh"),
            "gridq: b is down\na a a a\n1\n4\n0\n");
}

TEST_F(BatchRun, ItWaitsForTheOnlyNodeOfATaskAndOutlivesItsBroker) {
  box.write("t.csv",
            "name,time,nodes,command\nt,1,b,touch began; until test -e go; do sleep 0.02; done\n");
  EXPECT_EQ(on_two_nodes(R"sh(gridq batch run t.csv --json >run.json 2>said &
                              await test -e began; kill -KILL "$(agent b pid)"
                              await grep 'wait for a node' said
                              broker=$(agent main pid); kill -KILL "$broker"; await gone "$broker"
                              touch go; gridq up --detach
                              wait $!; tasks .state run.json)sh"),
            "completed\n");
}

TEST_F(BatchRun, CtrlCCancelsWhatRunsAndStartsNoMore) {
  box.write("t.csv", "chain,name,time,command\nx,1,1,touch began; sleep 600\nx,2,1,true\n");
  EXPECT_EQ(on_two_nodes(R"sh(gridq batch run t.csv --json >run.json &
                              await test -e began; kill -INT $!
                              wait $! || echo $?; tasks .state run.json; field all state)sh"),
            "130\ncancelled skipped\ncancelled\n");
}

TEST_F(BatchRun, ANodeThatTheGridLacksIsRefusedBeforeAnythingRuns) {
  box.write("t.csv", "name,time,command\nt,1,true\n");
  EXPECT_THAT(
      on_two_nodes(
          "code gridq batch run t.csv --nodes a,c; code gridq batch run t.csv --nodes a --cpus 2"),
      ContainsRegex(R"("c" is no resource of the grid.*\[2\].*fits none of its nodes.*\[2\])"));
}

TEST_F(BatchRun, AClassOrMemoryThatTheGridLacksIsRefusedBeforeAnythingRuns) {
  box.write("t.csv", "name,time,command\nt,1,true\n");
  EXPECT_THAT(on_two_nodes("code gridq batch run t.csv --class nope\n"
                           "code gridq batch run t.csv --memory 900TB"),
              ContainsRegex(R"(unknown class "nope".*\[2\].*1 core, 900.*B of memory.*\[2\])"));
}

}  // namespace
}  // namespace gridq::testing
