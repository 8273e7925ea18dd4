#include <fmt/core.h>

#include "tests/support/live_grid.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;

/// The example's config, with the probe beside the example's policy.
class Plugins : public LiveGrid {
 protected:
  Plugins() {
    run(fmt::format(R"sh(mkdir build; cp '{}'/*.so build
        sed 's|"build/libquickest.so"|&, "build/libprobe.so"|; s/1000s/200s/' '{}' >grid.toml)sh",
                    GRIDQ_PLUGINS, source_file("examples/policy/grid.toml").string()));
  }

  std::string figure(const std::string& flags, const std::string& filter) const {
    return run(fmt::format("gridq sim grid.toml --json {} | jq -c '{}'", flags, filter));
  }
};

TEST_F(Plugins, TheExampleBeatsRoundRobinOnUnequalResources) {
  EXPECT_EQ(figure("--policy round-robin,quickest",
                   ".runs | [.[1].policy, .[1].missed < .[0].missed / 4]"),
            "[\"quickest/quickest\",true]\n");
}

TEST_F(Plugins, ACopyOfABuiltInPolicyGivesTheSameRun) {
  // `urgent` demotes by the broker's estimate of the service, so that must be the same too.
  const std::string config = source_file("configs/hot.toml");
  EXPECT_EQ(run(fmt::format(R"sh(cp '{}' hot.toml
      gridq sim hot.toml --json --set sim.duration=500s --set 'policy.plugins=["build/libprobe.so"]' \
          --policy round-robin/urgent,probe/urgent,round-robin/static,probe |
        jq -c '.runs | map(del(.policy)) | [.[0] == .[1], .[2] == .[3], .[0] == .[2]]')sh",
                            config)),
            "[true,true,false]\n");
}

TEST_F(Plugins, ParametersCanBeSweptWithoutTheirTable) {
  EXPECT_EQ(figure("--policy probe --sweep policy.probe.skip=false,true",
                   ".runs | map([.resources[].jobs] | min > 0)"),
            "[true,false]\n");
}

TEST_F(Plugins, APolicyMayHoldJobs) {
  EXPECT_EQ(
      figure("--policy probe --set policy.probe.act=delay",
             ".runs[0] | [.completed == .jobs, .classes.query.missed == .classes.query.jobs]"),
      "[true,true]\n");
  EXPECT_EQ(figure("--policy probe --set 'policy.probe.act=one at a time'",
                   ".runs[0] | .completed == .jobs and .jobs > 0"),
            "true\n");
}

TEST_F(Plugins, SavedRunsWorkFromAnyFolderAndLapseWhenTheLibraryChanges) {
  EXPECT_EQ(run(R"sh(gridq sim grid.toml --out out --json 2>/dev/null | jq .runs >first
      (cd / && gridq sim "$OLDPWD"/out/runs/*/config.toml --json) | jq .runs | cmp - first
      gridq sim grid.toml --out out 2>&1 | grep -c 'already done'
      echo >>build/libquickest.so
      gridq sim grid.toml --out out 2>&1 | grep -c 'already done' || true)sh"),
            "1\n0\n");
}

TEST_F(Plugins, MistakesInTheConfigAreNamed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"sed -i s/libprobe/libgone/ bad.toml", "libgone.so: there is no such file"},
      {"sed -i s,build/libprobe.so,grid.toml, bad.toml", "invalid ELF header"},
      {"sed -i s/libprobe/libunfit_nameless/ bad.toml", "it is no gridq plugin"},
      {"sed -i s/libprobe/libunfit_later/ bad.toml", "version 99 of the policy interface"},
      {"export PROBE=static", R"(a policy "static", and so has gridq)"},
      {"export PROBE=quickest", "libquickest.so; rename it"},
      {"export PROBE=alpha", "which is a key of [policy]"},
      {"export PROBE=a/b", "but a name has up to 64 letters"},
      {"sed -i s/smoothing/smothing/ bad.toml",
       R"(:13: policy.quickest.smothing: unknown key; did you mean "smoothing"?)"},
      {"sed -i 's/= 0.1/= 2/' bad.toml", "smoothing: must be a number from 0 to 1"},
      {"sed -i s/policy.quickest/policy.quikest/ bad.toml", R"(did you mean "quickest"?)"},
      {"sed -i s/^plugins/plugin/ bad.toml", R"(did you mean "plugins"?)"},
  };
  for (const auto& [spoil, message] : cases) {
    for (const std::string verb : {"check", "sim", "up"}) {
      EXPECT_THAT(
          run(fmt::format("cp grid.toml bad.toml; {}; code gridq {} bad.toml", spoil, verb)),
          AllOf(HasSubstr("bad.toml:"), HasSubstr(message), EndsWith("[2]\n")));
    }
  }
}

TEST_F(Plugins, AFaultEndsASimulationAndIsNamed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"throw", R"(the policy "probe" failed on main: out of ideas)"},
      {"'throw 7'", "no std::exception"},
      {"stranger", "none of the candidates"},
      {"past", "which is not after now"},
      {"forever", "held a job for ever"},
      {"undeclared", R"(it reads the number "act", which it has not declared)"},
      {"refuse", "cannot start on"},
      {"garble", "gave the class query a weight of nan"},
      {"greedy --set resource.slow.scheduler=reservation", "its reservations add up to 2"},
  };
  for (const auto& [act, message] : cases) {
    EXPECT_THAT(run("code gridq sim grid.toml --policy probe --set policy.probe.act=" + act),
                AllOf(HasSubstr(message), EndsWith("gridq: a run failed\n[1]\n")));
  }
}

TEST_F(Plugins, TheExampleRunsLiveAndItsHistoryReplays) {
  EXPECT_EQ(run(R"sh(gridq up grid.toml --detach 2>/dev/null
      gridq submit --wait --array 1-6 -- sleep 0.05 >/dev/null 2>&1
      gridq history --json | jq -c '[.. | .placement? // empty] | unique'
      gridq sim --replay --json 2>/dev/null | jq -c '.runs[0] | [.policy, .completed]')sh"),
            "[\"quickest\"]\n[\"quickest/quickest\",6]\n");
}

TEST_F(Plugins, ALiveGridOutlivesAFault) {
  const std::string use_probe = R"sh(sed -i 's/= "quickest"/= "probe"/' grid.toml
      printf '[policy.probe]\nact = "throw"\n' >>grid.toml)sh";
  EXPECT_THAT(run(use_probe + R"sh(
      gridq up grid.toml --detach; gridq run -- echo served; agent main remark)sh"),
              HasSubstr("served\nthe policy \"probe\" failed on main: out of ideas; "
                        "least-outstanding stands in"));
  EXPECT_THAT(run(R"sh(gridq down; sed -i s/throw/garble/ grid.toml
      gridq up grid.toml --detach; gridq run -- echo served; cat state/agents/*/log)sh"),
              AllOf(HasSubstr("served\n"), HasSubstr("a weight of nan")));
  EXPECT_THAT(run("gridq down; sed -i s/garble/refuse/ grid.toml; code gridq up grid.toml -d"),
              EndsWith("cannot start on main: not here\n[2]\n"));
}

TEST_F(Plugins, AnInvitedResourceNeedsTheLibrariesOnlyForItsSharing) {
  const std::string join = R"sh(gridq up grid.toml --detach 2>/dev/null
      gridq drain slow; gridq drain fast
      gridq invite "$name" --role resource --out access
      code gridq join access --dir "state-$name")sh";
  EXPECT_THAT(run("name=one\n" + join),
              AllOf(HasSubstr("copy build/libquickest.so from the broker's host to"),
                    EndsWith("state-one/plugins/libquickest.so\n[2]\n")));
  EXPECT_EQ(run(R"sh(cp -r build state-one/plugins; gridq join access --dir state-one
      gridq run -- true; field last resource; gridq down --dir state-one; gridq down)sh"),
            "one\n");
  EXPECT_THAT(run("name=two; sed -i /^sharing/d grid.toml\n" + join +
                  "\ngridq run -- true; field last resource"),
              EndsWith("[0]\ntwo\n"));
}

}  // namespace
}  // namespace gridq::testing
