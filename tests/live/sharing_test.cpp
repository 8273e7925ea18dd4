// A lab of invited users: fair share, caps, controls, rights and usage, with real processes.
#include "client/client.hpp"
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

class SharedLab : public LiveGrid {
 protected:
  SharedLab() {
    box.write("lab.sh", R"sh(as() { GRIDQ_DIR=${GRIDQ_DIR%/*}/state-$1 gridq "${@:2}"; }
lab() {
  grid <<<"address = \"localhost:$(free_port)\""$'\n'"$1"
  for user in ann bob; do
    gridq invite $user --role client --out $user.access
    as $user join $user.access
  done >/dev/null 2>&1
}
crash_broker() {
  local pid
  pid=$(agent main pid)
  kill -9 "$pid"
  await gone "$pid"
  gridq up grid.toml --detach 2>/dev/null
}
gate='touch started.$GRIDQ_JOB.$GRIDQ_TASK; until [ -e go ]; do sleep 0.02; done'
)sh");
  }

  std::string run(const std::string& script) const {
    return LiveGrid::run("source lab.sh\n" + script);
  }

  /// What the broker says to a client that makes no checks of its own.
  std::string asked_by(const std::string& user, Question question) const {
    Client client{live::Access::load(box.path() / (user + ".access")), false};
    try {
      client.ask<Done>(std::move(question));
      return "done";
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  }
};

TEST_F(SharedLab, ASecondUsersJobsPassAFloodAlsoAfterTheBrokerHasRestarted) {
  EXPECT_EQ(
      run(R"sh(lab $'[resource.n]\ncores = 2'
as ann submit --wait --name same --array 1-20 -- sleep 0.3 >/dev/null 2>&1
gridq pause 2>/dev/null
for _ in 1 2 3 4; do as ann submit --name same -- sh -c 'echo ann >>order' >/dev/null 2>&1; done
as bob submit --name same --array 1-4 --max-running 2 -- sh -c 'echo bob >>order' >/dev/null 2>&1
gridq down 2>/dev/null
gridq up grid.toml --detach 2>/dev/null
gridq why 2 | grep -o 'all starts.*'
gridq status --json | jq -c '[.starts_paused, (.users[] | .name, .recent_use > 2)]'
gridq resume 2>/dev/null
gridq wait all --all-users 2>/dev/null
head -1 order)sh"),
      "all starts are paused, until `gridq resume`\n[true,\"ann\",true,\"bob\",false]\nbob\n");
}

TEST_F(SharedLab, ACapHoldsAcrossABrokersCrash) {
  EXPECT_EQ(run(R"sh(lab $'[user.ann]\nmax_cpus = 2\n[resource.n]\ncores = 4'
code as ann submit --cpus 3 -- true
as ann submit --array 1-4 -- sh -c "$gate" >/dev/null
await is 1 'running running waiting waiting'
crash_broker
as bob run -- true
field 1 state
as ann why 1.3 | grep -o 'it needs.*'
touch go
as ann wait 1 2>&1)sh"),
            "gridq: a task needs 3 cpus, and ann may use 2 at once (user.ann.max_cpus)\n[2]\n"
            "running running waiting waiting\n"
            "it needs 1 cpus, and ann has 2 in use under a cap of 2 (max_cpus)\n4 completed\n");
}

TEST_F(SharedLab, HoldsAndEditsAreDurableAndDecideTheOrder) {
  EXPECT_EQ(
      run(R"sh(grid <<<$'[resource.n]\ncores = 2'
note='echo $GRIDQ_JOB.$GRIDQ_TASK $OMP_NUM_THREADS >>order'
gridq submit --hold --cpus 2 -- sh -c "$note" >/dev/null
gridq submit --hold --cpus 1 --priority -1 --array 1-3%1 -- sh -c "$note" >/dev/null
gridq edit 2 --priority 4 --cpus 2 --max-running none 2>&1
code gridq edit 2.1 --priority 1
gridq pause 2>/dev/null
gridq release all 2>&1
gridq hold 2.2 2>&1
crash_broker
field all held; field all priority
gridq jobs 2 | grep -o '[0-9] waiting.*'
gridq resume 2>/dev/null
gridq wait 1 2.1 2.3 2>/dev/null
sort -s -k1.1,1.1 order; head -c2 order; echo
gridq cancel all 2>&1
code gridq edit 1 --priority 1)sh"),
      "Edited 3 tasks.\n"
      "gridq: the tasks of an array share their terms; name all of job 2\n[2]\n"
      "Released 4 tasks.\nHeld 1 task.\nfalse false true false\n0 4 4 4\n3 waiting, on hold: 2\n"
      "1.0 2\n2.1 2\n2.3 2\n2.\nCancelled 1 task.\n"
      "gridq: job 1 has ended\nEdited 0 tasks.\n[1]\n");
}

TEST_F(SharedLab, AnEditedTimeLimitAppliesToATaskThatRunsAndToItsRetry) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.n]\ncores = 2'
gridq submit --time-limit 1:00:00 -- sh -c "$gate" >/dev/null
await test -e started.1.0
gridq edit 1 --time-limit 0.2s 2>/dev/null
await is 1 failed
gridq retry 1 >/dev/null
await is 2 failed
field 2 error)sh"),
            "ran past its time limit of 200ms\n");
}

TEST_F(SharedLab, UnderAdminsTheBrokerItselfKeepsUsersFromEachOthersWork) {
  run(R"sh(lab $'admins = ["ann"]\n[resource.n]'
gridq submit --hold -- true
printf '[service.web]\ncommand = ["sleep", "60"]\ncpu = 0.1\n' >web.toml
as ann service apply web.toml)sh");
  using Action = ChangeJobs::Action;
  const auto refused = ::testing::StartsWith("only an admin may");
  EXPECT_THAT(asked_by("bob", Cancel{{JobId{1}}}), refused);
  EXPECT_THAT(asked_by("bob", Retry{std::string(32, 'a'), {JobId{1}}}), refused);
  for (const Action action : {Action::cancel, Action::hold, Action::release, Action::edit}) {
    EXPECT_THAT(asked_by("bob", ChangeJobs{{Pick{}}, true, action}), refused);
    EXPECT_THAT(asked_by("bob", ChangeJobs{{{JobId{1}, JobId{1}}}, true, action}), refused);
  }
  EXPECT_THAT(asked_by("bob", PauseStarts{}), refused);
  EXPECT_THAT(asked_by("bob", Rebalance{}), refused);
  EXPECT_THAT(asked_by("bob", AdjustService{"web", AdjustService::Action::remove}), refused);
  EXPECT_EQ(run(R"sh(code as bob service apply web.toml | tail -1
mine=$(as bob submit --hold -- true)
code as bob edit "$mine" --front | tail -1
as bob cancel all 2>&1
field 1 held
as ann edit 1 --all-users --front 2>&1
as ann cancel 1 --all-users 2>&1)sh"),
            "[2]\n[2]\nCancelled 1 task.\ntrue\nEdited 1 task.\nCancelled 1 task.\n");
}

TEST_F(SharedLab, WithoutAdminsAnothersJobTakesTheFlagAndPausingTakesTheOwner) {
  EXPECT_EQ(run(R"sh(lab '[resource.n]'
as ann submit -- sleep 60 >/dev/null
code as bob cancel 1
code as bob pause | tail -1
as bob cancel 1 --all-users 2>&1)sh"),
            "gridq: job 1 is ann's; add --all-users if you mean it\n[2]\n[2]\nCancelled 1 task.\n");
}

TEST_F(SharedLab, UsageAddsUpTheHistoryWithinAPeriodAndCountsWhatWasCancelled) {
  box.write("past.csv",
            "name,resource,user,submitted,run_time,response,deadline,cpus,gpus,requested_memory,"
            "peak_memory\n"
            "=fit,a,ann,1700000000,7200,7200,8000,4,1,8000,1000\n"
            "=fit,b,ann,1700000000,3600,9000,8000,2,0,2000,1000\n"
            "plot,b,bob,1600000000,1800,1800,,1,0,0,500\n");
  EXPECT_EQ(
      run(R"sh(grid <<<'[resource.n]'
gridq history import past.csv >/dev/null 2>&1
gridq usage --csv
gridq usage --by program,machine --csv | cut -d, -f1,2,5 | tr -d '"'
gridq usage --since 2023-11-14T23:13:20Z --until 2023-11-15T00:13:20Z --json 2>/dev/null |
  jq -c '.[] | [.user, .core_hours + 0, .tasks]'
gridq submit -- sleep 60 >/dev/null
await is 1 running
gridq cancel 1 2>/dev/null
gridq usage --by program --since 1h --json | jq -c '.[] | [.program, .core_hours > 0, .tasks]')sh"),
      "user,tasks,failed,core_hours,cpu_hours,gpu_hours,memory_asked,memory_used,peak_memory,"
      "deadlines,deadlines_met,cost\n"
      "ann,2,0,10.00000000,0.00000000,2.00000000,6000,1000,1000,2,1,0.00000000\n"
      "bob,1,0,0.50000000,0.00000000,0.00000000,,,500,0,0,0.00000000\n"
      "program,machine,core_hours\n'=fit,a,8.00000000\n'=fit,b,2.00000000\nplot,b,0.50000000\n"
      "[\"ann\",5,1]\n[\"sleep\",true,0]\n");
}

}  // namespace
}  // namespace gridq::testing
