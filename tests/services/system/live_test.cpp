// Services as real processes.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class LiveServices : public LiveGrid {
 protected:
  /// The script also gets `runs FIELD`, of all runs; `runs_are FIELD VALUES`; and `apply`.
  std::string run(const std::string& script) const {
    return LiveGrid::run(R"sh(
      runs() { gridq service list --json | jq -r "[.[].runs[].$1] | sort | join(\" \")"; }
      runs_are() { [[ $(runs "$1") == "$2" ]]; }
      apply() { cat >services.toml && gridq service apply services.toml "$@" 2>&1; }
      two() { grid <<<$'[resource.a]\ncores = 1\n[resource.b]\ncores = 1'; await agent_is a up; await agent_is b up; }
      )sh" + script);
  }
};

TEST_F(LiveServices, TheExampleRunsOnThePrivateGrid) {
  EXPECT_THAT(
      run("gridq service apply --wait " + source_file("configs/services/shop.toml").string() + R"sh(
                  gridq service logs web
                  gridq status | grep '^web'
                  gridq status --json | jq -c '[.services[] | [.name, .running]]'
                  echo "jobs: $(gridq jobs --json | jq length)"
                  code gridq service scale wbe 1
                  gridq service remove web db
                  gridq service list --json)sh"),
      AllOf(
          HasSubstr("web created\ndb created\nweb.1| hello from local\nweb.2| hello from local\n"),
          HasSubstr("2/2"), HasSubstr(R"([["db",1],["web",2]])"), HasSubstr("jobs: 0"),
          HasSubstr("there is no service \"wbe\""), HasSubstr("[2]\n[]")));
}

// Each process notes its own start and end, so no gap can fall between two looks.
TEST_F(LiveServices, TwoHotReplicasAreSeparatedWithoutAGap) {
  box.write("hot.sh", R"sh(trap 'echo -1 >>count; exit' TERM
                           echo 1 >>count
                           while :; do :; done)sh");
  EXPECT_EQ(run(R"sh(two; gridq drain b 2>/dev/null
                     apply --wait >/dev/null <<<'[service.hot]
                       command = ["sh", "hot.sh"]
                       replicas = 2
                       cpu = 0.4
                       warmup = "500ms"
                       [rescheduler]
                       policy = "none"
                       interval = "200ms"'
                     runs resource
                     gridq drain b --undo 2>/dev/null
                     apply >/dev/null <<<$'[rescheduler]\ninterval = "200ms"'
                     await runs_are resource "a b"
                     await grep -qx -- -1 count
                     xargs <count
                     gridq service rebalance --json | jq -c '[.policy, .moves]')sh"),
            "a a\n1 1 1 -1\n[\"learned\",[]]\n");
}

TEST_F(LiveServices, ReplicasOutliveTheBrokerAndAreReplacedWithTheirResource) {
  EXPECT_EQ(run(R"sh(two
                     apply --wait <<<'[service.web]
                       command = "echo $$ >pid-$GRIDQ_RESOURCE; exec sleep 600"
                       warmup = "100ms"'
                     first=$(runs resource); await test -s "pid-$first"
                     broker=$(agent main pid); kill -9 "$broker"; await gone "$broker"
                     gridq up --detach 2>/dev/null; await runs_are state running
                     runs job; kill -0 "$(<"pid-$first")"
                     kill "$(agent "$first" pid)"
                     await runs_are resource "$(tr ab ba <<<"$first")"; await gone "$(<"pid-$first")"
                     await runs_are state running; last=$(runs job)
                     gridq down 2>/dev/null; gridq up --detach 2>/dev/null
                     await runs_are state running; (($(runs job) > last)))sh"),
            "web created\n1\n");
}

TEST_F(LiveServices, AFailingServiceBacksOffAndKeepsItsLastWords) {
  EXPECT_THAT(run(R"sh(code apply --wait <<<$'[service.bad]\ncommand = "echo last words; exit 3"'
                       await runs_are restarts 2
                       gridq service logs bad.1
                       code gridq retry 1 --all-users)sh"),
              AllOf(HasSubstr("bad.1 fails: exit code 3"), HasSubstr("[1]\nlast words\n"),
                    HasSubstr("a replica of a service")));
}

TEST_F(LiveServices, AReplicaIsNotAmongAllJobsAndTakesNoCoreFromTheHistory) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.r]\ncores = 2'
                     apply --wait >/dev/null <<<$'[service.web]\ncommand = "sleep 600"\ncpu = 1.5\nwarmup = "0.1s"'
                     gridq run -- true; gridq history --json | jq '.[0].node_cores'
                     gridq wait --all-users; gridq cancel all --all-users; field 1 state)sh"),
            "2\nrunning\n");
}

TEST_F(LiveServices, ASuspendedReplicaStandsStillAndCanBeRemoved) {
  run(R"sh(in_state() { [[ $(ps -o stat= -p "$(<pid)") == "$1"* ]]; }
           apply <<<$'[service.web]\ncommand = "echo $$ >pid; exec sleep 600"'
           await in_state S
           gridq service suspend web; await in_state T
           gridq service resume web; await in_state S
           gridq service suspend web; await in_state T
           gridq service remove web; await gone "$(<pid)")sh");
}

TEST_F(LiveServices, TrainingLiveRewardsRealMovesAndCleansUp) {
  EXPECT_THAT(run(R"sh(two
                       gridq service train --live --episodes 1 --attempts 20 --interval 50ms \
                         --memory 5MB --json | jq '.episodes[0].moves > 0'
                       gridq status --json | jq -c '[.rescheduler, .services]'
                       apply <<<$'[service.web]\ncommand = "sleep 600"\n[rescheduler]\nmodel = "rescheduler.model"'
                       code gridq service train --live)sh"),
              AllOf(HasSubstr("true\n[\"learned\",[]]\nweb created"),
                    HasSubstr("the service web runs here"), HasSubstr("[2]")));
}

}  // namespace
}  // namespace gridq::testing
