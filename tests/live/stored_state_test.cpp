// What each release stored must open whole. tests/live/states/record says what is in the folders.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

class StoredState : public LiveGrid, public ::testing::WithParamInterface<const char*> {
 protected:
  /// The recorded port may be taken here.
  void SetUp() override {
    run("tar --no-same-owner -xf '" + source_file("tests/live/states").string() + "/" + GetParam() +
        R"sh(.tar.gz'
        sed -i -E "s/127\.0\.0\.1:[0-9]+/127.0.0.1:$(free_port)/" grid.toml
        sed -i -E "s/127\.0\.0\.1:[0-9]+/$(grep -o '127[0-9.:]*' grid.toml)/" guest.access
        echo '[policy]' >>grid.toml; echo 'placement = "svm"' >>grid.toml
        gridq up grid.toml --detach)sh");
  }
};

TEST_P(StoredState, KeepsOutcomesLogsAndOpenJobs) {
  EXPECT_EQ(
      run("field 1-2,9-11 state; field 2 exit_code; gridq logs 1 2>&1"),
      "completed failed completed failed cancelled waiting waiting waiting\n1 0 1\nout\nerr\n");
  EXPECT_EQ(run("gridq drain r --undo >&2; gridq wait 10 11; gridq logs 10.2 11 2>/dev/null"),
            "two\nafter\n");
}

TEST_P(StoredState, KeepsHistoryModelsAndLearnedState) {
  EXPECT_EQ(run("gridq history --last 100 --json | jq 'map(select(.name != \"paid\")) | length'"),
            "70\n");
  EXPECT_THAT(run("gridq status; cat state/agents/*/log"),
              ::testing::Not(::testing::ContainsRegex("least-load|aside|damaged")));
  EXPECT_THAT(run("gridq learned main"), ::testing::HasSubstr("class timed on"));
}

TEST_P(StoredState, KeepsServicesAndKeys) {
  EXPECT_EQ(run(R"sh(both_run() { [[ $(gridq service list --json | jq '.[0].running') == 2 ]]; }
                     gridq drain r --undo >&2; await both_run
                     gridq join --dir state-guest guest.access >&2
                     gridq run --dir state-guest --scratch -- echo admitted)sh"),
            "admitted\n");
}

INSTANTIATE_TEST_SUITE_P(Releases, StoredState, ::testing::Values("0.1.0", "0.2.0"));

class StoredStateWithMoney : public StoredState {};

TEST_P(StoredStateWithMoney, KeepsCostsBudgetsHoldsAndPools) {
  EXPECT_EQ(
      run(R"sh(gridq jobs --name paid --json | jq -c '.[0] | [.cost > 0.2, .budget + 0, .priority]'
      gridq jobs --name held --json | jq -c '.[0] | [.held, .budget + 0]'
      gridq usage --by machine --json | jq '.[] | select(.machine == "cloud").cost > 0.2'
      gridq status --json | jq -c '.pools[0] | [.spent > 0.2, .start_delay > 0, .remark]')sh"),
      "[true,50,3]\n[true,7]\ntrue\n[true,true,\"it is drained\"]\n");
}

INSTANTIATE_TEST_SUITE_P(Releases, StoredStateWithMoney, ::testing::Values("0.2.0"));

}  // namespace
}  // namespace gridq::testing
