// `gridq sim` on configs that are wrong, and on extreme ones that are right.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/simulation.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

struct Mistake : Simulation {
  void expect_refusal(const std::string& arguments, const std::string& place,
                      const std::string& remedy) const {
    const Finished finished = sim(arguments);
    EXPECT_EQ(finished.exit_code, 2);
    EXPECT_EQ(finished.out, "");
    EXPECT_EQ(std::ranges::count(finished.err, '\n'), 1) << finished.err;
    EXPECT_THAT(finished.err, AllOf(HasSubstr(place), HasSubstr(remedy)));
  }

  /// The text starts on line 3.
  void expect_refusal(const std::string& text, int line, const std::string& remedy) const {
    write("grid.toml", "[broker.user]\n[resource.gr1]\n" + text);
    expect_refusal("grid.toml", fmt::format("grid.toml:{}: ", line), remedy);
  }
};

TEST_F(Mistake, AMisspeltKey) { expect_refusal("sped = '1MIPS'", 3, R"(did you mean "speed")"); }

TEST_F(Mistake, AMissingUnit) {
  expect_refusal("speed = 250", 3, R"(no unit; write it like "250MIPS")");
}

TEST_F(Mistake, ANegativeSpeed) {
  expect_refusal("speed = '-1MIPS'", 3, "write a positive amount");
}

TEST_F(Mistake, AnUnknownName) {
  expect_refusal("[[link]]\nbetween = ['user', 'gr2']", 4, R"(did you mean "gr1")");
}

TEST_F(Mistake, AnUnreachableResource) {
  expect_refusal("[resource.gr2]\n[[link]]\nbetween = ['user', 'gr1']", 3, "add a [[link]]");
}

TEST_F(Mistake, WhatOnlyASimulationNeeds) {
  expect_refusal("", 2, "add a line like speed =");
  expect_refusal("speed = '1MIPS'\n[[workload]]\nrate = '1/s'\nwork = '1MI'", 4, "add duration =");
}

TEST_F(Mistake, InAFlagOrAFileThatTheConfigNames) {
  write("grid.toml", "[broker.user]\n[[workload]]\ntrace = 'log.swf'\ntrace_speed = '1MIPS'");
  expect_refusal("absent.toml", "absent.toml", "No such file");
  expect_refusal("grid.toml --policy smrt", "--policy", R"(did you mean "smart")");
  expect_refusal("grid.toml", "log.swf", "No such file");
  write("log.swf", "1 0 0 10 1\n2 0 0 1,5 1\n");
  expect_refusal("grid.toml", "log.swf:2: ", "numbers between blanks");
}

struct Extreme : Simulation {
  void SetUp() override {
    write("grid.toml", R"(
      sim = { duration = "40s" }
      network = { packet = "10kB", lease = "8s" }
      class = { a = { deadline = "4s" }, b = { deadline = "20s" } }
      link = [{ between = ["user", "hub"], bandwidth = "1Mbps", latency = "5ms" },
              { between = ["hub", "cpu"], bandwidth = "1Mbps", latency = "5ms" }]
      workload = [{ class = "a", rate = "0.7/s", work = "100MI", input = "30kB", output = "30kB" },
                  { class = "b", rate = "0.5/s", work = { mean = "300MI", cv = 1 }, input = "1kB" }]
      [broker.user]
      [router.hub]
      [resource.cpu]
      count = 2
      cores = 2
      speed = "100MIPS")");
  }

  Json runs_with(const std::vector<std::string>& settings) const {
    std::string arguments = "grid.toml --policy round-robin/none,round-robin/static,smart";
    for (const std::string& setting : settings) {
      arguments += " --set \"" + setting + '"';
    }
    return runs(arguments);
  }

  void expect_all_complete(const std::vector<std::string>& settings) const {
    for (const Json& run : runs_with(settings)) {
      EXPECT_GT(run["jobs"], 30);
      EXPECT_EQ(run["completed"], run["jobs"]) << settings.front();
    }
  }

  const std::string reserving = "resource.cpu.scheduler=reservation";
  const std::vector<std::string> targets{"resource='cpu'", "router='hub'", "broker='user'",
                                         "link=['user', 'hub']", "link=['hub', 'cpu']"};
};

TEST_F(Extreme, WorkAndSizes) {
  for (const char* work : {"0MI", "1e-9flop", "1e19flop"}) {
    expect_all_complete({fmt::format("workload.1.work={}", work)});
  }
  expect_all_complete({"workload.1.input=0B", "workload.1.output=0B", "workload.2.input=0B"});
  expect_all_complete({"network.packet=1B", "workload.1.input=9B", "workload.1.output=9B"});
}

TEST_F(Extreme, SpeedsAndShares) {
  for (const char* speed : {"1e-12f", "1f", "1e19f"}) {
    expect_all_complete({fmt::format("resource.cpu.speed={}", speed)});
    expect_all_complete({fmt::format("resource.cpu.speed={}", speed), reserving});
  }
  expect_all_complete({"resource.cpu.cores=1000000", reserving});
  expect_all_complete({"class.a.weight=0.001", "class.b.weight=1000"});
  for (const char* reserve : {"0", "1e-12", "1"}) {
    expect_all_complete(
        {fmt::format("class.a.reserve={}", reserve), reserving, "router.hub.scheduler=rcsp"});
  }
}

TEST_F(Extreme, LinksAndLeases) {
  for (const char* setting : {"link.1.bandwidth=1bps", "link.1.bandwidth=1e18bps",
                              "link.1.latency=1d", "network.lease=1ns"}) {
    expect_all_complete({setting});
  }
}

TEST_F(Extreme, AnythingGoingDownForAWhileLosesNoJob) {
  for (const std::string& target : targets) {
    for (const char* span : {"at='0s', until='5s'", "at='10s', until='10.001s'",
                             "at='7.3s', until='12s'", "at='21.9s', until='100s'"}) {
      expect_all_complete({fmt::format("event=[{{{}, {}, down=true}}]", target, span), reserving});
    }
  }
}

TEST_F(Extreme, AnythingGoingDownForGoodFailsTheJobsThatAreLeft) {
  const double jobs = runs_with({})[0]["jobs"];
  for (const std::string& target : targets) {
    for (const int at : {0, 20}) {
      for (const Json& run :
           runs_with({fmt::format("event=[{{{}, at='{}s', down=true}}]", target, at), reserving})) {
        EXPECT_EQ(number(run, "/completed") + number(run, "/failed"), jobs) << target;
        EXPECT_EQ(run["completed"] > 0, at > 0) << target;
        EXPECT_GT(run["failed"], 0) << target;
      }
    }
  }
}

TEST_F(Extreme, AGridWithoutResourcesRejectsEverything) {
  write("bare.toml", "[broker.user]\n[[workload]]\nrate = '1/s'\nwork = '1MI'\nuntil = '20s'");
  const Json run = runs("bare.toml").at(0);
  EXPECT_GT(run["jobs"], 0);
  EXPECT_EQ(run["rejected"], run["jobs"]);
}

}  // namespace
}  // namespace gridq::testing
