// Agents without descriptors, a log or a name server, and private grids without their agents.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::HasSubstr;

class Shortage : public LiveGrid {
 protected:
  std::string run_with_remarks(const std::string& script) const {
    return run(R"sh(says() { [[ $(agent "$1" remark) == *"$2"* ]]; }
                    is_well() { [[ $(agent "$1" remark) =~ ^(null)?$ ]]; }
                    )sh" +
               script);
  }
};

TEST_F(Shortage, ABrokerServesMoreWaitingClientsThanItHasDescriptors) {
  EXPECT_EQ(run_with_remarks(R"sh(grid <<<'[resource.r]'; broker=$(agent main pid)
                prlimit --pid "$broker" --nofile=64:64
                gridq submit -- sh -c 'until test -e go; do sleep 0.1; done; echo done'
                for _ in {1..80}; do code gridq wait 1 | tail -1 >>codes & done
                await says main 'file descriptors'; touch go; wait
                sort codes | uniq -c | xargs; gridq logs 1
                await is_well main; test "$(agent main pid)" = "$broker")sh"),
            "1\n80 [0]\ndone\n");
}

TEST_F(Shortage, ARouterWithNoDescriptorLeftSaysSoAndTakesItsNeighbourLater) {
  EXPECT_EQ(
      run_with_remarks(R"sh(printf '%s\n' 'broker.main = {}' 'router.hub = {}' 'resource.r = {}' \
                  'link = [{ between = ["main", "hub"] }, { between = ["hub", "r"] }]' >grid.toml
                gridq up grid.toml --detach; await agent_is r up
                hub=$(agent hub pid); resource=$(agent r pid); prlimit --pid "$hub" --nofile=8:
                kill "$resource"; await gone "$resource"; gridq up --detach
                await says hub 'file descriptors'; agent r state
                prlimit --pid "$hub" --nofile=256:; gridq run -- echo through
                await is_well hub; test "$(agent hub pid)" = "$hub")sh"),
      "down\nthrough\n");
}

TEST_F(Shortage, AnAgentWhoseLogCannotBeWrittenWorksSaysSoAndWritesItLater) {
  EXPECT_EQ(run_with_remarks(R"sh(mkdir -p state/agents/{main/log,main/crash,r}
                ln -s /dev/full state/agents/r/log
                grid <<<'[resource.r]'; gridq run -- echo works
                await says main 'cannot write its log'; await says r 'No space'
                rm -r state/agents/*/log; await is_well main; await is_well r
                cat state/agents/*/log | grep -c 'lines may be missing')sh"),
            "works\n2\n");
}

TEST_F(Shortage, ASilentNameServerKeepsNoAgentFromWorkingOrStopping) {
  const std::string unshare = "unshare --map-root-user --net --mount ";
  if (box.run(unshare + "true").exit_code != 0) {
    GTEST_SKIP() << "this user may not make namespaces";
  }
  EXPECT_EQ(run(unshare + "'" + source_file("tests/live/silent_resolver.sh").string() + "'"),
            "answered\n1\n");
}

TEST_F(Shortage, AWaitingClientStartsAKilledAgentOfItsPrivateGridAgain) {
  for (const std::string victim : {"local", "broker"}) {
    EXPECT_THAT(run("victim=" + victim + R"sh(; rm -f began go
                    gridq run -- sh -c 'touch began; until test -e go; do sleep 0.02; done' 2>said &
                    await test -e began; pid=$(agent $victim pid); kill -9 "$pid"
                    await grep died said; touch go; wait $!; cat said)sh"),
                HasSubstr("agent " + victim + " has died; starting it again"));
  }
}

TEST_F(Shortage, AWaitingClientLeavesAPrivateGridDownThatWasStopped) {
  EXPECT_EQ(
      run(R"sh(gridq run -- sh -c 'touch began; until test -e go; do sleep 0.02; done' 2>said &
                     await test -e began; gridq down; await grep 'broker was stopped' said
                     code gridq status | tail -1; touch go; gridq up --detach; wait $!)sh"),
      "[1]\n");
}

}  // namespace
}  // namespace gridq::testing
