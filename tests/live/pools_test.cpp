// Prices, and pools whose commands start workers on this machine.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class LivePools : public LiveGrid {
 protected:
  /// Each worker notes when it begins and ends. Standard input has more keys for the pool.
  std::string with_pool(const std::string& script) const {
    box.write("worker.sh", R"sh(echo "$EPOCHREALTIME 1" >>lives
                                gridq worker --scratch "$PWD" -
                                echo "$EPOCHREALTIME -1" >>lives)sh");
    return run(R"sh(
        pool_grid() { grid < <(printf '%s\n' '[pool.cloud]' 'cores = 1' "$@"); }
        starts_here='start = "trap : TERM; bash worker.sh"'
        pool() { gridq status --json | jq -r ".pools[0].$1"; }
        pool_is() { [[ $(pool "$1") == $2 ]]; }
        no_workers() { ! pgrep -f "gridq worker --scratch $PWD"; }
        is_empty() { gridq status --json | jq -e '.pools[0] | .running + .starting + .stopping == 0'; }
        )sh" + script);
  }
};

TEST_F(LivePools, CostsShowAndABudgetHoldsUntilItIsRaised) {
  EXPECT_THAT(run(R"sh(grid <<<$'[resource.dear]\ncores = 1\nprice = 3600'
      gridq run --name nap -- sleep 0.3
      gridq jobs 1 --json | jq '.[0].cost > 0.3'
      gridq usage --json | jq '.[0].cost > 0.3'
      gridq submit --dry-run --name nap --array 1-10 -- sleep 0.3
      gridq submit -q --name wait --budget 0.5 -- sh -c 'until test -e go; do sleep 0.05; done'
      says() { gridq why 2 | grep 'budget of 0.5'; }
      await says; says
      gridq jobs 2 --json | jq '.[0] | .state, .cost > 0.4 and .cost <= 0.5'
      touch go; gridq edit 2 --budget 100 2>/dev/null; gridq wait 2 2>/dev/null
      code gridq submit --budget '$5' -- true)sh"),
              AllOf(::testing::StartsWith("true\ntrue\n"), HasSubstr("It should cost about"),
                    HasSubstr("waits for free cores"), HasSubstr("\"waiting\"\ntrue\n"),
                    HasSubstr("\"$5\" is no amount of money")));
}

TEST_F(LivePools, AWorkerComesForAJobLeavesWhenIdleAndIsForgotten) {
  EXPECT_EQ(with_pool(R"sh(pool_grid "$starts_here" 'max_workers = 2' 'idle = "300ms"' \
          'stop = "echo $GRIDQ_WORKER >>stopped"'
      gridq run --scratch -- printenv GRIDQ_RESOURCE
      await is_empty; await no_workers
      sort stopped | head -n 1; pool 'start_delay > 0'
      gridq status --json | jq -c '[.agents[].name]'
      gridq history --json | jq -r '.[0].resource'
      find . -name '*.access' -path '*workers*' -o -name 'gridq-*')sh"),
            "cloud-1\ncloud-1\ntrue\n[\"main\"]\ncloud\n");
}

TEST_F(LivePools, TheDashboardAndItsMetricsShowWorkersAndSpending) {
  EXPECT_THAT(with_pool(R"sh(pool_grid "$starts_here" 'max_workers = 3' 'price = 2' 'max_spend = 50'
      gridq run --scratch -- true
      gridq dashboard --port 0 >url 2>errors </dev/null &
      await test -s url
      curl --noproxy '*' -s "$(cat url)blocks/" "$(cat url)metrics"; kill $!)sh"),
              AllOf(HasSubstr(R"(["cloud","1 of 3","0","0",)"),
                    HasSubstr("gridq_pool_workers{pool=\"cloud\",state=\"running\"} 1\n"),
                    HasSubstr("gridq_pool_spent{pool=\"cloud\"} "),
                    HasSubstr("gridq_pool_max_spend{pool=\"cloud\"} 50\n")));
}

TEST_F(LivePools, NeitherAServiceNorABatchTakesAWorkerThatAJobHasCalled) {
  box.write("web.toml",
            "[service.web]\ncommand = ['sleep', '600']\nreplicas = 2\ncpu = 0.3\nscratch = true\n");
  box.write("t.csv", "name,time,command\na,1,true\nb,1,true\nc,1,true\n");
  EXPECT_EQ(with_pool(R"sh(pool_grid "$starts_here" 'max_workers = 1' \
          '[resource.own]' 'cores = 1' '[resource.dear]' 'cores = 1' 'price = 1'
      gridq run --scratch --require @cloud -- true
      gridq status --json | jq -c '[.agents[].pool // empty]'
      gridq batch run t.csv --scratch --json | jq -c '[.tasks[].actual.node] | unique'
      gridq drain dear >/dev/null 2>&1
      gridq service apply --wait web.toml >/dev/null 2>&1
      gridq jobs --all-users --json | jq -c '[.[] | select(.user == "service:web").resource]')sh"),
            "[\"cloud\"]\n[\"own\"]\n[\"own\",\"own\"]\n");
}

TEST_F(LivePools, StatusAndWhyShowAStartThatFailsOrHangs) {
  EXPECT_THAT(with_pool(R"sh(pool_grid 'machines = ["ant", "bee"]' 'start_timeout = "2s"' \
          'start = "test $GRIDQ_WORKER_HOST = bee && exec sleep 987; echo no quota >&2; exit 3"'
      gridq submit -q --scratch -- true >/dev/null
      says() { gridq why 1 | grep "$1"; }
      await says 'cloud-1 did not start: the start command exited with 3: no quota'
      await pool_is remark '*cloud-2?has?not?joined?in?2s*'
      gridq drain cloud 2>/dev/null; await is_empty
      gridq status; pgrep -f 'sleep 987' || echo none left)sh"),
              AllOf(HasSubstr("it is drained"), HasSubstr("none left")));
}

TEST_F(LivePools, AWorkerEndsItselfWithoutItsBrokerAndDownStopsTheRest) {
  EXPECT_EQ(with_pool(R"sh(pool_grid "$starts_here" 'max_workers = 1' 'patience = "2s"' \
          'stop = "echo stop >>stopped"'
      gridq submit -q --scratch -- sleep 600 >/dev/null; await is 1 running
      kill -KILL "$(agent main pid)"; await no_workers
      gridq up --detach 2>/dev/null
      await test -s stopped; await pool_is running 1
      before=$(wc -l <stopped)
      gridq down 2>/dev/null; no_workers; echo $(($(wc -l <stopped) - before)))sh"),
            "1\n");
}

TEST_F(LivePools, ThirtyKillsOfTheBrokerBreakNeitherTheSizeNorTheCap) {
  EXPECT_EQ(with_pool(R"sh(pool_grid "$starts_here" 'max_workers = 3' 'price = 3600' \
          'max_spend = 60' 'patience = "3s"' 'idle = "400ms"' 'lifetime = "10s"' \
          '[resource.desk]' 'cores = 1'
      for round in {1..30}; do
        gridq submit -q --scratch --name nap --array 1-4 --deadline 1s --require @cloud -- sleep 0.2
        ((round > 1)) || await is 1 'completed completed completed completed'
        sleep "$((RANDOM % 5 / 2)).$((RANDOM % 10))"
        broker=$(agent main pid); kill -KILL "$broker"; await gone "$broker"
        gridq up --detach 2>/dev/null
      done >/dev/null
      gridq cancel all 2>/dev/null; await is_empty; await no_workers
      sort -g lives | awk '{ spent += alive * ($1 - last); last = $1; alive += $2
                             most = alive > most ? alive : most }
          END { print (most >= 1 && most <= 3), (spent > 0 && spent <= 60), alive }'
      pool 'spent <= 60')sh"),
            "1 1 0\ntrue\n");
}

TEST_F(LivePools, MistakesInAPoolAreNamed) {
  const auto error_for = [&](const std::string& keys) {
    box.write("grid.toml", "[broker.main]\n[pool.cloud]\n" + keys);
    return box.run("gridq check grid.toml").err;
  };
  EXPECT_THAT(error_for("max_workers = 2"), HasSubstr("pool.cloud.cores"));
  EXPECT_THAT(error_for("cores = 2"), HasSubstr("pool.cloud.max_workers"));
  EXPECT_THAT(error_for("cores = 2\nmax_workers = 2"), HasSubstr("pool.cloud.start"));
  EXPECT_THAT(error_for("cores = 2\nmax_workers = 2\nmax_spend = 5"),
              HasSubstr("pool.cloud.price"));
  EXPECT_THAT(error_for("cores = 2\nslurm_partition = 'a'"), HasSubstr(R"(kind = "slurm")"));
  EXPECT_THAT(error_for("cores = 2\nmax_workers = 2\n[resource.cloud-2]"), HasSubstr("same name"));
}

}  // namespace
}  // namespace gridq::testing
