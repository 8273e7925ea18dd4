// Shared homes, named machines and deleted folders. tests/docs/deploying.sh has stock hosts files.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;

class StockMachines : public LiveGrid {
 protected:
  /// The hosts `one` and `two` mount the state folder.
  std::string run_on_nfs(const std::string& script) const {
    return run(R"sh(mock=$(dirname "$(command -v gridq)")/../tests/liball_on_nfs.so
                    on() { LD_PRELOAD=$mock GRIDQ_MACHINE=$1 "${@:2}"; }
                    trap 'on one gridq down; on two gridq down' EXIT
                    )sh" +
               script);
  }
};

TEST_F(StockMachines, EachHostOfASharedHomeHasItsOwnPrivateGridWithoutAWriteAheadLog) {
  EXPECT_EQ(run_on_nfs(R"sh(on one gridq run -- echo a; on one gridq run -- echo b
                            on two gridq run -- echo c; on two gridq down 2>&1
                            on one field all state; on one gridq backup copy.db
                            find state -name '*-wal'; on one gridq down 2>&1
                            on two gridq up --detach; on two gridq logs all)sh"),
            "a\nb\nc\nStopped 2 agents.\ncompleted completed\nStopped 2 agents.\nc\n");
}

TEST_F(StockMachines, StateThatNamesNoHostOpensOnASharedHome) {
  EXPECT_EQ(run_on_nfs(R"sh(gridq run -- echo kept >&2; gridq down; rm -f state/agents/*/machine
                            on two gridq up --detach; on two gridq logs 1)sh"),
            "kept\n");
}

TEST_F(StockMachines, TheAgentsOfAnotherHostAreNamedAndLeftAlone) {
  EXPECT_THAT(run_on_nfs(R"sh(on one grid <<<'[resource.r]'
                              code on two gridq run -- true; on two gridq down 2>&1
                              on one gridq run -- echo alive)sh"),
              AllOf(HasSubstr("runs on one; work there"),
                    HasSubstr("Stopped 0 agents.\nmain runs on one"), EndsWith("alive\n")));
}

TEST_F(StockMachines, InitAndUpGoByTheSameNameOfTheMachine) {
  EXPECT_THAT(
      run(R"sh(export GRIDQ_MACHINE=head-of-lab; gridq init --address "127.0.0.1:$(free_port)"
                       gridq up grid.toml --detach; gridq run -- true; gridq down
                       GRIDQ_MACHINE=other code gridq up grid.toml --detach)sh"),
      HasSubstr(R"(no agent has machine = "other")"));
}

TEST_F(StockMachines, AnAddressOnLocalhostStaysOnTheLoopback) {
  EXPECT_EQ(run(R"sh(port=$(free_port); grid <<<"address = 'localhost:$port'"
                     ss -Hltn4 "sport = :$port" | awk '{ sub(/:.*/, "", $4); print $4 }')sh"),
            "127.0.0.1\n");
}

TEST_F(StockMachines, ADeletedWorkingFolderIsNamedAsTheCause) {
  const std::string said = "gridq: the working folder has been deleted; `cd` to one that exists\n";
  EXPECT_EQ(run(R"sh(home=$PWD; mkdir gone; cd gone; rmdir "$PWD"
                     code gridq submit -- true; code gridq status --dir here
                     gridq run --cwd "$home" -- echo elsewhere)sh"),
            said + "[1]\n" + said + "[1]\nelsewhere\n");
}

}  // namespace
}  // namespace gridq::testing
