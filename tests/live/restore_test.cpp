// Backups, and state that goes back in time or away.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

class Restore : public LiveGrid {};

TEST_F(Restore, ANewJobWithAnOldOnesIdDoesNotGetItsOutcome) {
  EXPECT_EQ(run(R"sh(grid <<<"address = '127.0.0.1:$(free_port)'"
                     { gridq invite w --role resource --out w.access; gridq join w.access --dir state-w
                       gridq down; cp -a state/agents/main backup; gridq up --detach; } >&2
                     gridq submit --scratch -- sh -c "until test -e $PWD/go; do sleep 0.02; done; touch $PWD/old"
                     await is 1 running; worker=$(gridq status --dir state-w --json | jq '.agents[0].pid')
                     gridq down; touch go; await test -e old; kill -STOP "$worker"
                     rm -r state/agents/main; cp -a backup state/agents/main; gridq up --detach
                     gridq submit --scratch -- sh -c 'echo new; exit 7'; kill -CONT "$worker"
                     await is 1 failed; field 1 exit_code; gridq logs 1)sh"),
            "1\n1\n7\nnew\n");
}

TEST_F(Restore, ABackupOfARunningBrokerHasItsJobsAndLaterIdsAreNotGivenAgain) {
  EXPECT_EQ(run(R"sh(grid <<<'[resource.r]'; gridq run -- echo first; gridq drain r >&2
                     gridq submit -- echo second; gridq backup copy.db
                     gridq backup copy.db --json | jq .jobs; stat -c %a copy.db*
                     gridq submit -- echo third; gridq submit -- true
                     broker=$(agent main pid); kill -9 "$broker"; await gone "$broker"
                     test -s state/agents/main/journal.db-wal
                     cp copy.db state/agents/main/journal.db; gridq up --detach
                     field all state; gridq drain r --undo >&2; gridq wait 2; gridq logs 2
                     gridq submit -- true)sh"),
            "first\n2\n2\n600\n3\n4\ncompleted waiting\nsecond\n5\n");
}

TEST_F(Restore, ABackupReplacesNeitherTheJournalNorAnotherKindOfFile) {
  EXPECT_THAT(run(R"sh(gridq run -- true; echo thesis >notes
                       code gridq backup notes; cat notes
                       code gridq backup state/agents/broker/journal.db; field all state)sh"),
              ContainsRegex("no earlier backup.*\\[2]\nthesis\n.*broker's own.*\\[2]\ncompleted"));
}

TEST_F(Restore, ABrokerWhoseJournalIsDeletedOrReplacedEnds) {
  for (const std::string harm : {"rm $j", "rm $j-wal", "mv copy.db $j", "cp copy.db $j"}) {
    EXPECT_THAT(run(R"sh(grid </dev/null; gridq backup copy.db; j=state/agents/main/journal.db
                         gridq submit -- true; broker=$(agent main pid); )sh" +
                    harm + R"sh(; await gone "$broker"; tail -1 state/agents/main/crash
                         rm state/agents/main/crash)sh"),
                HasSubstr("journal.db was deleted or replaced"))
        << harm;
  }
}

TEST_F(Restore, AJournalThatWasMovedAwayKeepsEveryAcknowledgedJob) {
  EXPECT_EQ(run(R"sh(grid </dev/null; gridq submit -- true; broker=$(agent main pid)
                     mv state/agents/main/journal.db moved.db; await gone "$broker"
                     rm state/agents/main/journal.db-*; mv moved.db state/agents/main/journal.db
                     gridq up --detach; field all state)sh"),
            "1\nwaiting\n");
}

TEST_F(Restore, AgentsAndWaitingClientsEndWithTheirStateFolder) {
  for (const std::string harm : {"mv state moved", "rm -rf state"}) {
    EXPECT_THAT(run(R"sh(rm -f task; code gridq run -- sh -c 'echo $$ >task; exec sleep 200' >said &
                         await test -s task; agents=$(gridq status --json | jq '.agents[].pid'); )sh" +
                    harm + R"sh(; for pid in $agents $(<task); do await gone "$pid"; done
                         wait; cat said)sh"),
                ContainsRegex("has ended: .* was deleted.*\\[125]"))
        << harm;
  }
}

}  // namespace
}  // namespace gridq::testing
