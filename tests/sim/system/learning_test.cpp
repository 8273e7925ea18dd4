// Events, quarantine and learned states, through `gridq sim`.
#include <gmock/gmock.h>

#include "tests/support/sandbox.hpp"

namespace gridq::testing {
namespace {

using ::testing::HasSubstr;

/// Two resources at 25% load, whose jobs take a second.
constexpr const char* grid = R"(
sim.duration = "1000s"
class.fast.deadline = "5s"
broker.user = {}
router.hub = {}
resource.node = { count = 2, speed = "100MIPS" }
link = [{ between = ["user", "hub"], bandwidth = "1Gbps" },
        { between = ["hub", "node"], bandwidth = "10Mbps" }]
workload = [{ broker = "user", class = "fast", rate = "0.5/s", work = "100MI", input = "9kB" }]
)";

class Simulated : public ::testing::Test {
 protected:
  void add_event(const std::string& keys) {
    events_ += "[[event]]\n" + keys + '\n';
    box.write("grid.toml", grid + events_);
  }
  void SetUp() override { box.write("grid.toml", grid); }

  /// A number from the run's JSON.
  double measure(const std::string& flags, const std::string& filter) const {
    const Finished run =
        box.run("gridq sim grid.toml --json " + flags + " | jq '.runs[0] | " + filter + "'");
    EXPECT_NE(run.out, "") << run.err;
    return std::stod(run.out);
  }

  Sandbox box;

 private:
  std::string events_;
};

TEST_F(Simulated, ASpeedEventLastsFromAtToUntil) {
  const std::string busy = R"(.resources["node-1"] | .utilization * 1000 / .jobs)";
  add_event("at = '0s'\nuntil = '500s'\nresource = 'node-1'\nspeed = '50MIPS'");
  EXPECT_NEAR(measure("--policy round-robin", busy), 1.5, 0.1);
}

TEST_F(Simulated, BandwidthAndDelayEventsAddToTheResponse) {
  const std::string flags = "--policy round-robin";
  const double before = measure(flags, ".classes.fast.mean_response");
  add_event("at = '0s'\nresource = 'node'\ndelay = '2s'");
  EXPECT_NEAR(measure(flags, ".classes.fast.mean_response"), before + 2, 0.05);
  add_event("at = '0s'\nlink = ['hub', 'node']\nbandwidth = '360kbps'");
  EXPECT_NEAR(measure(flags, ".classes.fast.mean_response"), before + 2.2, 0.05);
}

TEST_F(Simulated, PredictionCutsTheMissesOfMixedSizesByAQuarter) {
  box.run("cp '" + source_file("configs/sizes.toml").string() + "' grid.toml");
  const std::string flags = "--set sim.duration=2000s --seed 7 --set policy.prediction=";
  EXPECT_LT(measure(flags + "true", ".missed"), 0.75 * measure(flags + "false", ".missed"));
}

TEST_F(Simulated, EveryJobOutlivesEveryKindOfOutage) {
  add_event("at = '100s'\nuntil = '200s'\nresource = 'node-1'\ndown = true");
  add_event("at = '300s'\nuntil = '400s'\nlink = ['hub', 'node-2']\ndown = true");
  add_event("at = '500s'\nuntil = '550s'\nrouter = 'hub'\ndown = true");
  add_event("at = '700s'\nuntil = '750s'\nbroker = 'user'\ndown = true");
  for (const std::string policy : {"smart", "q-lambda", "peak-ewma/none"}) {
    EXPECT_EQ(measure("--policy " + policy, ".jobs - .completed"), 0);
    EXPECT_GT(measure("--policy " + policy, ".missed"), 30) << "nothing passes a dead hub";
  }
}

TEST_F(Simulated, AFailingResourceIsSetAsideAndComesBack) {
  add_event("at = '0s'\nuntil = '300s'\nresource = 'node-1'\nfail = 1");
  const std::string flags = "--policy estimate/urgent";
  EXPECT_LT(measure(flags, ".failed"), 12);
  EXPECT_GT(measure(flags + " --set policy.quarantine=false", ".failed"), 40);
  EXPECT_GE(measure(flags, R"(.resources["node-1"].set_aside)"), 2);
  EXPECT_GT(measure(flags, R"(.resources["node-1"].jobs)"), 50);
}

TEST_F(Simulated, JobsThatFailEverywhereBlameNoResource) {
  add_event("at = '300s'\nresource = 'node'\nfail = 1");
  EXPECT_EQ(measure("", "[.resources[].set_aside] | add"), 0);
}

TEST_F(Simulated, ALateJobFinishesUnderLastingOverload) {
  box.write("grid.toml", R"(
sim.duration = "2000s"
broker.user = {}
resource.node = { speed = "100MIPS" }
class.flood = { deadline = "30s", expire = "30s" }
class.victim = { deadline = "1s", expire = "400s" }
workload = [{ broker = "user", class = "flood", rate = "2/s", work = "100MI" },
            { broker = "user", class = "victim", rate = "0.005/s", work = "200MI" }])");
  EXPECT_GT(measure("", ".classes.victim.jobs"), 3);
  EXPECT_NEAR(measure("", ".classes.victim.mean_response"), 100, 95);
}

TEST_F(Simulated, AFrozenStateIsUsedAndStaysAsItWas) {
  add_event("at = '0s'\nresource = 'node-1'\nfail = 0.5");
  const std::string flags = "--set policy.quarantine=false --set policy.alpha=0.05 ";
  const std::string frozen = flags + "--set policy.frozen=true ";
  measure(flags + "--save-learned trained", ".failed");
  EXPECT_THAT(box.read("trained/user.json"), HasSubstr("class fast on node-1"));
  EXPECT_THAT(box.read("trained/hub.json"), HasSubstr("link node-1"));

  EXPECT_LT(measure(frozen + "--set policy.learned=trained --save-learned after", ".failed"),
            measure(frozen, ".failed") / 2);
  EXPECT_EQ(box.run("diff -r trained after").out, "");
}

TEST_F(Simulated, AnAgentThatRestartsKeepsWhatItLearned) {
  add_event("at = '0s'\nuntil = '500s'\nresource = 'node-1'\nfail = 0.5");
  add_event("at = '1100s'\nuntil = '1200s'\nbroker = 'user'\ndown = true");
  measure("--save-learned trained", ".jobs");
  EXPECT_THAT(box.read("trained/user.json"), HasSubstr("class fast on node-1"));
}

TEST_F(Simulated, ADamagedStateIsBadInputThatNamesItsFile) {
  box.write("user.json", "{");
  const Finished run = box.run("gridq sim grid.toml --set policy.learned=.");
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_THAT(run.err, HasSubstr("user.json: the learned state is damaged"));
}

}  // namespace
}  // namespace gridq::testing
