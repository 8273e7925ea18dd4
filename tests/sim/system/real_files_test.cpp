// `gridq sim` on platforms as people have them, and the files that it writes for other tools.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/table_reader.hpp"
#include "tests/support/simulation.hpp"

namespace gridq::testing {
namespace {

using ::testing::HasSubstr;

struct RealFiles : Simulation {
  static constexpr std::string_view hosts =
      R"(<host id="a" speed="1Gf"/><host id="z" speed="1Gf"/>)";
  static constexpr std::string_view route = R"(<route src="a" dst="z"><link_ctn id="l"/></route>)";

  static std::string zone(std::string_view link = R"(latency="1s")") {
    return fmt::format(
        R"(<zone id="w" routing="Full">{}<link id="l" bandwidth="1GBps" {}/>{}</zone>)", hosts,
        link, route);
  }
  static std::string platform(std::string_view body) {
    return fmt::format(R"(<platform version="4.1">{}</platform>)", body);
  }
  static std::string repeated(int times, std::string_view before, std::string_view after) {
    std::string text;
    for (int number = 0; number < times; ++number) {
      text += fmt::format("{}{}{}", before, after.empty() ? "" : std::to_string(number), after);
    }
    return text;
  }

  void SetUp() override {
    write("jobs.csv", "arrival,work,colour\n0,3GI,red\n");
    write("grid.toml", R"(
      sim = { platform = "p.xml" }
      workload = [{ trace = "jobs.csv" }]
      broker.user.host = "a"
      resource.node.host = "z")");
  }
};

TEST_F(RealFiles, EveryDialectOfAPlatformGivesTheSameRun) {
  write("p.xml", platform(zone()));
  const double response = number(runs("grid.toml").at(0), "/mean_response");
  EXPECT_GE(response, 5);
  for (
      const std::string& xml :
      {"<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"no\"?>\r\n<!DOCTYPE platform SYSTEM "
       "\"simgrid.dtd\">\r\n" +
           platform(zone()),
       platform(R"(<config><prop id="cpu/optim" value="TI"/></config>)" + zone()),
       platform(
           R"(<config><prop id="network/TCP_gamma" value="4"/><prop id="network/latency-factor" value="9"/></config>)" +
           zone()),
       fmt::format(R"(<platform version="3"><AS id="w" routing="Full"><host id="a" power="1E9"/>
          <host id="z" power="1E9"/><link id="l" bandwidth="1E9" latency="1"/>{}</AS></platform>)",
                   route)}) {
    write("p.xml", xml);
    EXPECT_EQ(number(runs("grid.toml").at(0), "/mean_response"), response) << xml;
  }
}

TEST_F(RealFiles, WhatWasIgnoredIsNamed) {
  write("p.xml", platform(R"(<config><prop id="cpu/optim" value="TI"/></config>)" + zone()));
  const std::string said = sim("grid.toml").err;
  EXPECT_THAT(said, HasSubstr("p.xml: ignored the <config> of cpu/optim\n"));
  EXPECT_THAT(said, HasSubstr("jobs.csv: ignored the column \"colour\"\n"));
}

TEST_F(RealFiles, APlatformThatWouldCrashOrSwampSimGridIsRefused) {
  const auto routed = [](std::string_view routing, int more_hosts) {
    return fmt::format(R"(<zone id="w" routing="{}">{}{}</zone>)", routing, hosts,
                       repeated(more_hosts, R"(<host speed="1f" id="h)", R"("/>)"));
  };
  for (const auto& [body, message] : std::vector<std::pair<std::string, std::string>>{
           {repeated(50'000, R"(<zone routing="Full" id="z)", R"(">)") +
                repeated(50'000, "</zone>", ""),
            "nested deeper than the limit of 100"},
           {routed("Full", 60'000), "Full routing passes the limit"},
           {routed("Floyd", 5'000), "Floyd routing passes the limit"},
           {routed("Dijkstra", 0), "route"},
           {zone(R"(latency="0s" sharing_policy="WIFI")"), R"(the link "l" is WIFI)"},
           {zone(R"(latency="1e300s")"), "up to a day"}}) {
    write("p.xml", platform(body));
    const Finished refused = sim("grid.toml");
    EXPECT_EQ(refused.exit_code, 2) << message;
    EXPECT_THAT(refused.err, HasSubstr(message));
  }
}

TEST_F(RealFiles, AJobsAllocatedResourcesAreAsManyAsItsCpusAndItsOwn) {
  write("wide.csv",
        "id,arrival,work,cpus,require\na,0,9GI,3,@big\nb,1,2GI,4,@big\nc,2,20GI,1,@big\n"
        "d,4,1GI,4,@big\ne,0,1GI,2,@aside\n");
  write("wide.toml", R"(workload = [{ trace = "wide.csv" }]
      broker.b = {}
      resource.aside = { cores = 2, speed = "1GIPS" }
      resource.big = { cores = 8, speed = "1GIPS" })");
  runs("wide.toml --out out");
  TableReader table{read("out/runs/smart-smart_seed-1/jobs.csv"), "jobs.csv", {{{"job_id"}, true}}};
  std::string cores;
  while (table.next()) {
    cores += fmt::format("{}:{} ", table.cell(0),
                         table.cell(table.column("allocated_resources").value_or(0)));
  }
  EXPECT_EQ(cores, "e:0-1 b:2-5 d:2-5 a:6-8 c:9 ");
}

}  // namespace
}  // namespace gridq::testing
