// `gridq sim` on platform files: closed forms, failures at every stage, and bad files.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/simulation.hpp"

namespace gridq::testing {
namespace {

using ::testing::HasSubstr;

/// A broker on `head`, and hosts `a` and `b` of 100 MIPS behind one link of 1 MB/s and 50 ms.
struct Platform : Simulation {
  static std::string xml_of(const std::string& zone) {
    return "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
           "<platform version='4.1'><zone id='lab' routing='Full'>\n" +
           zone + "\n</zone></platform>\n";
  }

  void write_platform(const std::string& on_a = {}, const std::string& on_link = {},
                      const std::string& on_head = {}, const std::string& more = {}) const {
    write("lab.xml", xml_of(fmt::format(R"(<host id="head" speed="1Mf" {}/>
      <host id="a" speed="100Mf" {}/> <host id="b" speed="100Mf"/>
      <link id="up" bandwidth="1MBps" latency="50ms" {}/> {}
      <route src="head" dst="a"><link_ctn id="up"/></route>
      <route src="head" dst="b"><link_ctn id="up"/></route>)",
                                        on_head, on_a, on_link, more)));
  }

  void SetUp() override {
    write_platform();
    write("grid.toml", R"(
      policy = { placement = "round-robin", sharing = "static" }
      sim = { platform = "lab.xml" }
      workload = [{ trace = "jobs.csv" }]
      broker.user.host = "head"
      resource.node.hosts = "a")");
  }

  /// Each row is an arrival, work, input and output.
  Json replay(const std::string& rows, const std::string& arguments = {}) const {
    write("jobs.csv", "arrival,work,input,output\n" + rows);
    return runs("grid.toml " + arguments).at(0);
  }

  /// Control messages take up to a millisecond more.
  static void expect_response(const Json& run, double seconds, double within = 0.002) {
    EXPECT_EQ(run["completed"], 1);
    EXPECT_NEAR(number(run, "/mean_response"), seconds, within);
  }
};

TEST_F(Platform, AJobTakesItsTransfersAndItsWork) {
  expect_response(replay("1,1000MI,2MB,1MB"), 2.05 + 10 + 1.05);
  // Each of 300 packets has a header of 88 bytes, and their latencies overlap.
  expect_response(replay("1,1000MI,2MB,1MB", "--set network.packet=10kB"), 13.1 + 0.0264);
}

TEST_F(Platform, TransfersToTwoHostsShareTheirCommonLink) {
  for (const std::string packet : {"10MB", "10kB"}) {
    const Json run = replay("1,1000MI,2MB,0\n1,1000MI,2MB,0",
                            "--set 'resource.node.hosts=?' --set network.packet=" + packet);
    EXPECT_EQ(run["resources"]["node-2"]["host"], "b");
    EXPECT_NEAR(number(run, "/mean_response"), 4.05 + 10 + 0.05, 0.06) << packet;
  }
}

TEST_F(Platform, AHostsCoresAreItsResources) {
  write_platform("core='4'");
  const std::string four = "1,1000MI\n1,1000MI\n1,1000MI\n1,1000MI";
  EXPECT_NEAR(number(replay(four), "/mean_response"), 10.1, 0.002);
  EXPECT_NEAR(number(replay(four, "--set resource.node.cores=2"), "/mean_response"), 15.1, 0.002);
  EXPECT_NEAR(number(replay(four, "--set resource.node.cores=2 --policy round-robin/none"),
                     "/mean_response"),
              20.1, 0.002);
}

TEST_F(Platform, ASpeedProfileLoopsAndAnEventScalesIt) {
  write("load", "# Half speed for 2 s in 4.\n0 0.5\n2 1\nLOOPAFTER 2\n");
  write_platform("speed_file='load'");
  const Json run = replay("3.95,1000MI");
  expect_response(run, 0.1 + 14);
  EXPECT_NEAR(number(run, "/resources/node-1/work"), 1e9, 1e3);
  expect_response(
      replay("3.95,1000MI", "--set \"event=[{at='4s', resource='node', speed='200MIPS'}]\""),
      0.1 + 7);
  write("load", "5 0\n8 1\n");
  expect_response(replay("1,1000MI"), 0.1 + 13);
}

TEST_F(Platform, LinkProfilesChangeATransferOnItsWay) {
  write("rate", "2.05 500000\n");
  write("delay", "8 0.25\n");
  write_platform("", "bandwidth_file='rate' latency_file='delay'");
  expect_response(replay("1,1000MI,2MB,0"), 0.05 + 1 + 2 + 10 + 0.25);
  write("rate", "2.05 0\n7.05 1000000\n");
  write("delay", "3 0\n");
  expect_response(replay("1,1000MI,2MB,0"), 0.05 + 1 + 5 + 1 + 10);
}

TEST_F(Platform, ATraceElementIsAProfileToo) {
  write_platform("", "", "",
                 "<trace id='t' periodicity='4'>\n0 0.5\n2 1\n</trace>"
                 "<trace_connect kind='SPEED' trace='t' element='a'/>");
  expect_response(replay("3.95,1000MI"), 0.1 + 14);
}

TEST_F(Platform, AStochasticProfileFollowsTheSeed) {
  write("load", "STOCHASTIC LOOP\nEXP 1 UNIF 0.2 0.8\n");
  write_platform("speed_file='load'");
  const double first = replay("1,50000MI")["mean_response"];
  EXPECT_NEAR(first, 1000, 60);
  EXPECT_EQ(replay("1,50000MI")["mean_response"], first);
  EXPECT_NE(replay("1,50000MI", "--seed 2")["mean_response"], first);
}

TEST_F(Platform, AHostIsAsFastAfterARebootOrAKillAndLostWorkIsCounted) {
  write("state", "5.05 0\n8 1\n");
  write_platform("core='2' state_file='state'");
  expect_response(replay("20,1000MI"), 10.1);
  // The broker asks what it holds, and has the answer, before the job leaves again.
  const Json rerun = replay("1,1000MI");
  expect_response(rerun, 7 + 0.1 + 10.1);
  EXPECT_NEAR(number(rerun, "/resources/node-1/work"), 4e8 + 1e9, 1e6);

  write_platform();
  const Json killed = replay("1,1e9MI\n30,1000MI", "--set workload.1.expire=20s");
  expect_response(killed, 10.1);
  EXPECT_EQ(killed["expired"], 1);
  EXPECT_NEAR(number(killed, "/resources/node-1/work"), 2e9 + 1e9, 1e6);
}

// The first job is sent from 1 s, runs from 2.05 s while the second waits, and returns from 4.05 s.
TEST_F(Platform, AFailureOfAnyPartAtAnyStageLosesNoJob) {
  const std::string flapping = "state_file='state'";
  for (const int part : {0, 1, 2}) {
    write_platform(part == 0 ? flapping : "", part == 1 ? flapping : "", part == 2 ? flapping : "");
    for (const double at : {0.0, 0.02, 0.5, 1.0, 1.02, 1.5, 2.5, 3.5, 4.5, 6.5}) {
      for (const double length : {0.0, 100.0}) {
        write("state", fmt::format("{} 0\n{} 1\n", at, at + length));
        EXPECT_EQ(replay("1,200MI,1MB,1MB\n1,200MI,1MB,1MB")["completed"], 2)
            << "part " << part << " at " << at << " for " << length;
      }
    }
  }
}

TEST_F(Platform, EveryRunEndsThoughAProfileLoops) {
  write("load", "0 0.5\n200 1\nPERIODICITY 400\n");
  write_platform("speed_file='load'");
  EXPECT_EQ(replay("1,-1")["jobs"], 0);
  EXPECT_EQ(replay("1,1e9MI\n2,1e9MI", "--set workload.1.expire=9s")["expired"], 2);
  EXPECT_EQ(replay("1,2e7MI")["completed"], 1) << "it computes for three days";
  write("jobs.csv", "arrival,work,cpus\n1,1MI,2\n9,1MI,2");
  EXPECT_EQ(runs("grid.toml")[0]["rejected"], 2);

  write("state", "0 0\n");
  write_platform("speed_file='load' state_file='state'");
  EXPECT_EQ(replay("1,1MI")["failed"], 1);
  write("state", "0 0\n500000 1\n");
  EXPECT_EQ(replay("1,1MI")["completed"], 1);
}

struct BadPlatform : Platform {
  void expect_refusal(const std::string& message, const std::string& arguments = {}) const {
    write("jobs.csv", "arrival,work\n1,1MI");
    const Finished finished = sim("grid.toml " + arguments);
    EXPECT_EQ(finished.exit_code, 2) << message;
    EXPECT_EQ(std::ranges::count(finished.err, '\n'), 1) << finished.err;
    EXPECT_THAT(finished.err, HasSubstr(message));
  }
};

TEST_F(BadPlatform, GivesAMessageAndNeverAnAbort) {
  const std::string hosts = "<host id='head' speed='1f'/><host id='a' speed='1f'/>\n";
  for (const auto& [xml, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "lab.xml:1: this is not valid XML"},
           {"<html/>", "needs a <platform>"},
           {xml_of("<host id='a'>"), "lab.xml:5: this is not valid XML"},
           {xml_of(hosts + "<host id='b' sped='1f'/>"), "; in `<host id='b' sped='1f'/>`"},
           {xml_of(hosts + "<host id='b' speed='1parsec'/>"), "parsec"},
           {xml_of(hosts + "<host id='b' speed='-1f'/>"), R"("b" needs a speed)"},
           {xml_of(hosts + "<host id='a' speed='1f'/>"), "'a'"},
           {xml_of(hosts + "<link id='l' bandwidth='0Bps' latency='1s'/>"),
            R"("l" needs a bandwidth)"},
           {xml_of(hosts + "<route src='head' dst='a'><link_ctn id='gone'/></route>"), "gone"},
           {xml_of(hosts), R"(no route from "head" to "a")"},
           {xml_of("<zone id='z' routing='Best'/>"), "lab.xml"},
           {xml_of("<cluster radical='1-2000000000'/>"), "limit of 100000 hosts"},
           {xml_of(hosts + "<trace_connect trace='t' element='a'/>"), "lab.xml:5: <trace_connect>"},
           {xml_of("<host id='a' speed='1f' state_file='absent'/>"), "absent: cannot read it"}}) {
    write("lab.xml", xml);
    expect_refusal(message);
  }
}

TEST_F(BadPlatform, ABadProfileIsRefusedWithItsLine) {
  write_platform("speed_file='load'");
  for (const auto& [text, message] : {std::pair{"0 1\n1 -1", "load:2: expected a number"},
                                      {"5 1\n4 1", "load:2: this time is earlier"},
                                      {"0 1\n0 0\nLOOPAFTER 0", "less than a millisecond"},
                                      {"9 1\nPERIODICITY 3", "no less than the last time"}}) {
    write("load", text);
    expect_refusal(message);
  }
}

TEST_F(BadPlatform, AConfigThatDoesNotSuitItIsRefused) {
  expect_refusal(R"(did you mean "head")", "--set broker.user.host=haed");
  expect_refusal("gives only 1", "--set resource.node.count=2");
  expect_refusal("has only 1", "--set resource.node.cores=2");
  expect_refusal("the platform gives each host's speed", "--set resource.node.speed=1MIPS");
  expect_refusal("it needs a platform", "--set 'sim={}'");
}

TEST_F(Platform, SimGridsExampleOfFailuresLosesNoJob) {
  const auto file = shared_file("data/platforms/small_platform_failures.xml");
  if (!file) {
    GTEST_SKIP() << "../shared is absent";
  }
  write("grid.toml", fmt::format(R"(
      sim = {{ platform = '{}', duration = "60s" }}
      workload = [{{ rate = "1.2/s", work = "50Mf", input = "300kB", output = "100kB" }}]
      broker.user.host = "Tremblay"
      resource.node.hosts = "*")",
                                 file->string()));
  for (const Json& run : runs("grid.toml --policy round-robin,smart --seeds 3")) {
    EXPECT_GT(run["jobs"], 40);
    EXPECT_EQ(run["completed"], run["jobs"]);
  }
}

TEST_F(Platform, TheFirstHoursOfTheLcgLogRunOnGrid5000) {
  const auto file = shared_file("scenarios/lcg-g5k.toml");
  if (!file) {
    GTEST_SKIP() << "../shared is absent";
  }
  const Json run = runs("'" + file->string() + "' --set sim.duration=4h").at(0);
  EXPECT_EQ(run["resources"].size(), 1528);
  EXPECT_GT(run["jobs"], 1000);
  EXPECT_EQ(run["completed"], run["jobs"]);
}

}  // namespace
}  // namespace gridq::testing
