// `gridq reload`: agents restart in their own processes, and their jobs run on.
#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using Reload = LiveGrid;

TEST_F(Reload, AJobThatWritesThroughoutRunsOnceAndItsOutputIsWhole) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.n]\ncores = 1'
echo kept >in
gridq submit --input in --output out -- sh -c "echo kept >\$TMPDIR/t; seq 300000; i=300000
  until [ -e $PWD/go ]; do seq \$((i + 1)) \$((i += 500)); sleep 0.01; done
  echo \$i >&2; cat in \$TMPDIR/t >out" >/dev/null
flows() { gridq logs 1 | grep -qx 301000; }
await flows
before=$(agent n pid)
gridq reload 2>&1
gridq reload n 2>&1
[[ $(agent n pid) == "$before" ]]
touch go
gridq wait 1 2>&1
gridq logs 1 >printed 2>last
cmp printed <(seq "$(<last)")
field 1 attempts
cat out)sh"),
            "Reloaded main.\nReloaded n.\nReloaded n.\n1 completed\n1\nkept\nkept\n");
}

TEST_F(Reload, ANewProgramTakesOverPausedAndEndedJobsAndTheirGpusAndTimeLimits) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.n]\ncores = 2\ngpus = 2'
gate='echo $CUDA_VISIBLE_DEVICES >on.$GRIDQ_JOB; until [ -e go.$GRIDQ_JOB ]; do sleep 0.02; done; echo end; exit 3'
for job in 1 2; do
  gridq submit --gpus 1 --time-limit 1h -- sh -c "$gate" >/dev/null
  await test -s on.$job
done
touch go.1
await is 1 failed
gridq submit --cpus 2 --deadline 20s --no-pause -- sh -c "$gate" >/dev/null
await test -s on.3
await is 3 running
broker=$(agent main pid)
resource=$(agent n pid)
kill -9 "$broker"
await gone "$broker"
touch go.3
mkdir new
cp "$(command -v gridq)" new/gridq
new/gridq reload n 2>&1
[[ $(readlink "/proc/$resource/exe") == */new/gridq ]]
gridq up --detach 2>/dev/null
await is 3 failed
gridq logs 3
gridq run --gpus 1 -- printenv CUDA_VISIBLE_DEVICES
gridq edit 2 --time-limit 1ms 2>/dev/null
await is 2 failed
field 2-3 exit_code; field 2-3 attempts)sh"),
            "Reloaded n.\nend\n0\n124 3\n1 1\n");
}

TEST_F(Reload, AppliesClassesUsersPoliciesSizesAndNewAgentsButNoBadConfig) {
  EXPECT_EQ(run(R"sh(grid <<<$'[resource.n]\ncores = 2'
gridq submit --cpus 2 -- sh -c 'touch on; until [ -e go ]; do sleep 0.02; done' >/dev/null
await is 1 running
refused() { { echo '[broker.main]'; cat; } >grid.toml; code gridq reload | tail -2 | grep -o "$1\|^\[.*"; }
refused 'unknown key' <<<$'[resource.n]\ncorse = 3'
refused 'n is gone from it' <<<'[resource.other]'
refused 'n keeps its old config' <<<$'[resource.n]\nexecutor = "container"\ncontainer_runtime = ["./none"]'
await agent_is n up
agent n cores
cat >grid.toml <<END
[policy]
placement = "estimate"
[class.quick]
[user."$(field 1 user)"]
max_cpus = 3
[broker.main]
[resource.n]
cores = 1
[resource.m]
END
gridq reload 2>&1
await agent_is m up
await agent_is n up
gridq status --json | jq -c '[.placement, .classes[0].name, .users[0].max_cpus + 0]'
agent n cores
gridq run --class quick --require @m -- printenv GRIDQ_RESOURCE
touch go
gridq wait 1 2>&1
field 1 attempts)sh"),
            "unknown key\n[2]\nn is gone from it\n[2]\nn keeps its old config\n[2]\n2\n"
            "Reloaded main.\nReloaded n.\nStarted m.\n[\"estimate\",\"quick\",3]\n1\nm\n1 "
            "completed\n1\n");
}

}  // namespace
}  // namespace gridq::testing
