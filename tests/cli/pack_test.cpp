#include <gmock/gmock.h>

#include "tests/support/browser.hpp"

namespace gridq::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class PackCommand : public ::testing::Test {
 protected:
  PackCommand() { std::filesystem::copy(source_file("configs/pack"), box.path()); }

  /// What a jq filter makes of the command's JSON.
  std::string query(const std::string& arguments, const std::string& filter) const {
    const Finished run = box.run("gridq pack " + arguments + " --json | jq -jc '" + filter + "'");
    return run.out.empty() ? run.err : run.out;
  }

  /// The message with which the command refuses a file.
  std::string refusal(const std::string& name, const std::string& text,
                      const std::string& flags = "--capacity 8,16") const {
    box.write(name, text);
    const Finished run = box.run("gridq pack " + name + " " + flags);
    return run.exit_code == 2 && run.out.empty() ? run.err : "not refused";
  }

  Sandbox box;
};

TEST_F(PackCommand, PrintsThePlacementTheUseAndTheVerdict) {
  const Finished run = box.run("gridq pack services.csv --capacity cores=16,memory=64GiB");
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_THAT(run.out, AllOf(HasSubstr("web ×"), HasSubstr("memory    212GiB    320GiB  66.2%"),
                             HasSubstr("5 nodes for 33 replicas of 5 applications: optimal")));
}

TEST_F(PackCommand, InABrowserWritesAPageOnWhichNamesStayText) {
  const Finished run = box.run(
      "sed -i 's/^web/<web>/' services.csv; gridq pack services.csv --capacity "
      "cores=16,memory=64GiB --report plan.html");
  ASSERT_EQ(run.exit_code, 0) << run.err;
  EXPECT_THAT(browse(box, "plan.html"), AllOf(HasSubstr("&lt;web&gt; ×"), HasSubstr("66.2%</td>"),
                                              HasSubstr("<b>5</b>nodes")));
}

TEST_F(PackCommand, DemandOverTimeNeedsFewerNodesThanItsPeaks) {
  EXPECT_EQ(query("day-and-night.toml", "[.nodes, .optimal]"), "[4,true]");
  EXPECT_EQ(query("day-and-night.toml --peak", "[.nodes, .optimal]"), "[7,true]");
}

TEST_F(PackCommand, ReadsTheResearchTableWithTimeSeries) {
  box.write("apps.csv",
            "app_id\tnb_instances\tcore\tmemory\tinter_degree\tinter_aff\n"
            "1\t1\t[0.5, 1.2]\t[1, 1]\t1\t[(3, 0)]\n"
            "2\t1\t[1.5, 0.8]\t[1, 1]\t0\t[]\n"
            "3\t2\t[0.1, 0.1]\t[0, 0]\t0\t[]\n");
  EXPECT_EQ(box.run("gridq pack apps.csv --capacity 2,2 --algorithm FF --out -").out,
            "node,app,replicas\n1,1,1\n1,2,1\n2,3,2\n");
}

TEST_F(PackCommand, ReadsVbpAndNumbersItsItemsFromOne) {
  box.write("a.vbp", "2\r\n10 10\r\n2\r\n6 1 2\r\n4 9 1\r\n");
  EXPECT_EQ(box.run("gridq pack a.vbp --algorithm ff --out -").out,
            "node,app,replicas\n1,1,1\n1,2,1\n2,1,1\n");
}

TEST_F(PackCommand, ANegativeVbpSizeDoesNotRaiseTheBound) {
  box.write("a.vbp", "1 10 3  6 1  6 1  -2 1");
  EXPECT_EQ(query("a.vbp", "[.nodes, .lower_bound, .optimal]"), "[2,1,false]");
}

TEST_F(PackCommand, DecimalsAndUnitsFillANodeExactly) {
  box.write("a.csv", "Plan\nMemory (GiB);CPU;App;Replicas\n0,2;100m;a;3\n204.8MiB;0,1;b;2\n");
  EXPECT_EQ(query("a.csv --capacity 0.5,1GiB", "[.nodes, .resources[].utilization + 0]"),
            "[1,1,1]");
}

TEST_F(PackCommand, SaysSoWhenItSkipsAColumnOfWords) {
  box.write("a.csv", "name,owner,replicas,cores,rack\nweb,shop team,1.2E+01,1,7\n");
  const Finished run = box.run("gridq pack a.csv --capacity 4 --ignore Rack");
  EXPECT_THAT(run.out, HasSubstr("3 nodes for 12 replicas"));
  EXPECT_EQ(run.err, "gridq: a.csv:1: owner: this column is skipped\n");
}

TEST_F(PackCommand, AddsToARunningPlacementWithoutMovingIt) {
  ASSERT_EQ(
      box.run("gridq pack services.csv --nodes nodes.csv --effort 0.1 --out now.csv").exit_code, 0);
  const std::string again = "services.csv --nodes nodes.csv --from now.csv";
  EXPECT_EQ(query(again, ".changes"), "[]");
  box.write("services.csv", box.read("services.csv") + "huge,1,30,1GiB\n");
  EXPECT_EQ(query(again + " --capacity 32,64GiB", ".changes"),
            R"([{"app":"huge","replicas":1,"from":null,"to":"new-1"}])");
}

TEST_F(PackCommand, ConsolidatesWithinTheMoves) {
  box.write("a.csv", "name,replicas,cores\nweb,3,1\n");
  box.write("now.csv", "node,app,replicas\nx,web,1\ny,web,2\n");
  EXPECT_EQ(query("a.csv --capacity 4 --from now.csv --moves 1", "[.nodes, .changes]"),
            R"([1,[{"app":"web","replicas":1,"from":"x","to":"y"}]])");
}

TEST_F(PackCommand, NamesWhatFindsNoRoomAndKeepsTheOldFile) {
  box.write("a.toml", "[node.only]\ncores = 2\n[app.web]\nreplicas = 5\ncores = 1\n");
  box.write("out.csv", "old");
  const Finished run = box.run("gridq pack a.toml --out out.csv");
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.err, HasSubstr("found no room for web ×3"));
  EXPECT_EQ(box.read("out.csv"), "old");
}

TEST_F(PackCommand, ANameStaysTextInASpreadsheetAndReadsBack) {
  box.write("a.csv", "name,cores\n\"=A1,B1\",1\n");
  box.run("gridq pack a.csv --capacity 4 --out now.csv");
  EXPECT_EQ(box.read("now.csv"), "node,app,replicas\n1,\"'=A1,B1\",1\n");
  EXPECT_EQ(query("a.csv --capacity 4 --from now.csv", ".changes"), "[]");
}

TEST_F(PackCommand, NamesEveryApplicationThatFitsNoNode) {
  EXPECT_THAT(refusal("a.csv", "name,cores,memory,max_per_node\nok,1,1\nwide,9,1\nshy,1,1,0\n"),
              AllOf(HasSubstr(R"(a.csv:3: "wide" fits no node: it needs more cores than the 8)"),
                    HasSubstr(R"(a.csv:4: "shy" fits no node: it allows none)")));
}

TEST_F(PackCommand, RefusesBadTablesWithTheirCause) {
  const auto row = [&](const std::string& rows) {
    return refusal("a.csv", "name,replicas,cores,memory,limits\n" + rows);
  };
  EXPECT_THAT(row(""), HasSubstr("a.csv: it lists no applications"));
  EXPECT_THAT(row("a,1.5,1,1\n"), HasSubstr(R"(a.csv:2: replicas: "1.5" is not a whole number)"));
  EXPECT_THAT(row("a,2.000,1,1\n"), HasSubstr(R"("2.000" is not a whole number)"));
  EXPECT_THAT(refusal("a.csv", "name,Replicas (n),cores\na,3,1\n", "--capacity cores=4"),
              HasSubstr("a.csv:2: Replicas (n): "));
  EXPECT_THAT(row("a,1,-1,1\n"), HasSubstr(R"(a.csv:2: cores: "-1" is not an amount)"));
  EXPECT_THAT(row("a,1,1,\n"), HasSubstr("a.csv:2: memory: the amount is missing"));
  EXPECT_THAT(row("a,1,1,4G\n"), HasSubstr(R"("4G" has an unknown unit)"));
  EXPECT_THAT(row("a,1,1,4GiB\n"), HasSubstr("as number here but as bytes at a.csv:2"));
  EXPECT_THAT(row("a,1,1,1\na,1,1,1\n"),
              HasSubstr(R"(a.csv:3: the application "a" is listed twice)"));
  EXPECT_THAT(row("web,1,1,1,wbe=0\n"),
              HasSubstr(R"(a.csv:2: limits: there is no application "wbe"; did you mean "web"?)"));
  EXPECT_THAT(row("a,1,1,1,\"[(a, 1), 3]\"\n"), HasSubstr(R"("3" is not a pair)"));
  EXPECT_THAT(row("a,1,\"[1, 2]\",1\nb,1,\"[1, 2, 3]\",1\n"),
              HasSubstr("a.csv:3: \"cores\" has 3 time steps here but 2"));
  EXPECT_THAT(row("a,1,1,1\nTotal,1,1,1\n"), HasSubstr("a.csv:3: name: a row of totals"));
  EXPECT_THAT(row("a,9000000,1,1\nb,9000000,1,1\n"), HasSubstr("above the limit of 10000000"));
}

TEST_F(PackCommand, RefusesBadTomlAndVbpWithTheirCause) {
  EXPECT_THAT(refusal("a.toml", "\n[app.web\n"), HasSubstr("a.toml:2: "));
  EXPECT_THAT(refusal("a.toml", "[apps.web]\n"),
              HasSubstr(R"(apps: unknown key; did you mean "app"?)"));
  EXPECT_THAT(refusal("a.toml", "[app.web]\ncores = 1\nreplica = 3\n", "--capacity cores=4"),
              HasSubstr(R"("replica"; give one, or did you mean "replicas"?)"));
  EXPECT_THAT(refusal("a.vbp", "1\n10\n2\n5 1\n", ""), HasSubstr("a.vbp:4: the file ends"));
  EXPECT_THAT(refusal("a.vbp", "1\n10\n1\n5 1\n5 1\n", ""), HasSubstr("a.vbp:5: there is more"));
}

TEST_F(PackCommand, RefusesBadFlagsWithTheirCause) {
  const auto flags = [&](const std::string& words) {
    return refusal("a.csv", "name,cpu,ram\nweb,1,1\n", words);
  };
  EXPECT_THAT(flags(""), HasSubstr("add --capacity cores=N,memory=N"));
  EXPECT_THAT(flags("--capacity 4"),
              HasSubstr("--capacity: expected one value for each of cores, memory"));
  EXPECT_THAT(flags("--capacity 4,4 --algorithm bfd-avr"), HasSubstr(R"(did you mean "bfd-avg"?)"));
  EXPECT_THAT(flags("--capacity 4,4 --out a.csv"), HasSubstr("would overwrite the input"));
  EXPECT_THAT(flags("--capacity 4,4 --moves 3"), HasSubstr("--from"));
  box.write("two.csv", "node,cores,memory\nx,4,4\ny,4,4\n");
  EXPECT_THAT(flags("--nodes two.csv --algorithm ff"), HasSubstr("ff only packs new, equal nodes"));
}

TEST_F(PackCommand, TheTimeLimitEndsALongSearch) {
  // A ring of five that exclude their neighbours needs three nodes, which no bound here proves.
  box.write("a.csv", "name,cores,limits\na,1,b=0\nb,1,c=0\nc,1,d=0\nd,1,e=0\ne,1,a=0\n");
  EXPECT_EQ(query("a.csv --capacity 9 --effort 1e9 --time-limit 50ms",
                  "[.nodes, .lower_bound, .gap, .timed_out]"),
            "[3,2,0.5,true]");
}

TEST_F(PackCommand, ListsItsAlgorithms) {
  EXPECT_THAT(query("--list", "[.[].name]"),
              AllOf(HasSubstr(R"(["default","ff",)"), HasSubstr("wfd-max-inverse-room")));
}

TEST_F(PackCommand, FindsTheOptimumOfTheAlibabaData) {
  const auto data = shared_file("data/capacity/TClab_dataset_2D.csv");
  if (!data) {
    GTEST_SKIP() << "../shared is absent";
  }
  const std::string arguments = "'" + data->string() + "' --capacity 64,128 --out out.csv";
  EXPECT_EQ(query(arguments, "[.nodes, .lower_bound]"), "[5087,5087]");
  EXPECT_EQ(query(arguments + " --algorithm ff", ".nodes"), "5709");  // As its authors report.
}

TEST_F(PackCommand, FindsTheOptimumWhereNodesHoldOneOrTwoItems) {
  const auto data = shared_file("data/capacity/vbp/panigrahy_class3_500_3_0.vbp");
  if (!data) {
    GTEST_SKIP() << "../shared is absent";
  }
  EXPECT_EQ(query("'" + data->string() + "' --effort 0.25", ".nodes"), "302");
}

}  // namespace
}  // namespace gridq::testing
