// The readers of tables, nets and saved plans.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "planner/formats/batch/inscriptions.hpp"
#include "planner/formats/batch/readers.hpp"
#include "planner/formats/batch/writers.hpp"
#include "tests/support/input_errors.hpp"

namespace gridq::batch {
namespace {

using gridq::testing::refusal_of;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<Entry> entries_in(const std::string& table) {
  return link_chains(read_task_table(table, "t.csv"));
}

/// Like "a(5) >b": the ids, with their times, and ">" for one that follows the one before.
std::string outline(const std::vector<Entry>& entries) {
  std::string text;
  for (const Entry& entry : entries) {
    const Duration time = entry.time.value_or(entry.ways.empty() ? Duration{} : entry.ways[0].time);
    text += fmt::format("{}{}{}{}", text.empty() ? "" : " ", entry.after ? ">" : "", entry.id,
                        time > Duration{} ? fmt::format("({})", time.value()) : "");
  }
  return text;
}

TEST(BatchTables, ChainsGoByRowStepOrAfter) {
  EXPECT_EQ(outline(entries_in("chain,name\nx,a\ny,a\n,c\nx,b\n,c\n")), "x/a >x/b y/a c#1 c#2");
  EXPECT_EQ(outline(entries_in("Process;Step;Task\nx;10;late\nx;9;early\n")), "x/early >x/late");
  EXPECT_EQ(outline(entries_in("name,after\nc,b\nb,a\na,\n")), "a >b >c");
}

TEST(BatchTables, TimesAreSecondsUnlessTheCellOrTheHeadingHasAUnit) {
  EXPECT_EQ(outline(entries_in("name;time\na;1,5\nb;2 min\nc;\n")), "a(1.5) b(120) c");
  EXPECT_EQ(outline(entries_in("name,Duration (min)\na,2\nb,30s\n")), "a(120) b(30)");
  const TaskTable table =
      read_task_table("name,time:Big-1,time: b (h),colour\na,3,2,red\n", "t.csv");
  EXPECT_EQ(table.rows[0].time_on,
            (std::map<std::string, Duration>{{"Big-1", Duration{3}}, {"b", Duration{7200}}}));
  EXPECT_THAT(table.unknown_columns, ElementsAre("colour"));
}

TEST(BatchTables, AnErrorNamesItsLineAndColumn) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"name,time\na,1\nb,-2\n", "t.csv:3: time: "},
      {"name,time\na,soon\n", "t.csv:2: time: "},
      {"name,time\na,1e12\n", "t.csv:2: time: \"1e12\" is above the limit"},
      {"name,time\n,1\n", "t.csv:2: name: a task needs a name"},
      {"name,time\na,1\nTotal,1\n", "t.csv:3: name: a row of totals"},
      {"chain,name\nsmall,a\nSmall.,b\n", R"(t.csv:3: chain: "Small." is nearly "small")"},
      {"name,time\n", "t.csv: it lists no tasks"},
      {"name,after\na,z\n", "t.csv:2: after: no task is named \"z\""},
      {"name,after\na,b\nb,a\n", "t.csv:2: after: \"a\" would have to follow itself"},
      {"name,after\na,\nb,a\nc,a\n", "t.csv:4: after: another task follows \"a\" too"},
      {"chain,step,name\nx,1,a\nx,1,b\n", "t.csv:2: step: each task of \"x\" needs a number"}};
  for (const auto& one : cases) {
    EXPECT_THAT(refusal_of([&] { entries_in(one.first); }), HasSubstr(one.second));
  }
  std::string many = "name\n";
  for (std::size_t row = 0; row <= most_batch_tasks; ++row) {
    many += "a\n";
  }
  EXPECT_THAT(refusal_of([&] { entries_in(many); }),
              HasSubstr("t.csv:10002: a batch can have 10000"));
  EXPECT_THAT(refusal_of([] { read_node_table("node,speed\na,1\nb,0\n", "n.csv"); }),
              HasSubstr("n.csv:3: \"0\" is not a speed"));
  EXPECT_THAT(refusal_of([] { read_node_table("node,speed\na,1\nTotal,1\n", "n.csv"); }),
              HasSubstr("n.csv:3: node: a row of totals"));
}

TEST(BatchNetFiles, MultisetsAreReadAndCodeIsNot) {
  EXPECT_THAT(parse_multiset("1`a++\n 2`\"b++c\" ++ 1'(d, 3)@0+++1`node(2)++()", 9).tokens,
              ElementsAre("a", "b++c", "b++c", "d", "node2", ""));
  EXPECT_THAT(parse_multiset("[x, (y,1)]", 9).tokens, ElementsAre("x", "y"));
  EXPECT_EQ(parse_multiset("(n,p) @+ 7", 9).delay, Duration{7});
  EXPECT_THAT(refusal_of([] { parse_multiset("NODE.all()", 9); }), HasSubstr("is code"));
  EXPECT_THAT(refusal_of([] { parse_multiset("1`a@5", 9); }), HasSubstr("is not there at time 0"));
  EXPECT_THAT(refusal_of([] { parse_multiset("99999999999`a", 9); }), HasSubstr("more than 9"));
}

std::string pnml(const std::string& transition, const std::string& arc = "") {
  return fmt::format(R"(<pnml><net id="n">
    <place id="in"><initialMarking><value>Default,2</value></initialMarking></place>
    <place id="pool"><hlinitialMarking><text>1'a ++ 1'b</text></hlinitialMarking></place>
    <page id="p"><page id="q"><referencePlace id="ref" ref="pool"/>
      <transition id="t">{}</transition>
      <arc id="1" source="in" target="t">{}</arc>
      <arc id="2" source="ref" target="t"><hlinscription><text>b</text></hlinscription></arc>
      <arc id="3" source="t" target="pool"/></page></page></net></pnml>)",
                     transition, arc);
}

Agenda agenda_in(const std::string& xml) { return agenda_of(read_net(xml, "n.xml")); }

TEST(BatchNetFiles, PnmlHasPagesReferencesAndSeveralPlacesForATime) {
  EXPECT_EQ(outline(agenda_in(pnml("<name><text>go\n on @+ 5</text></name>")).entries),
            "in-1/go on(5) in-2/go on(5)");
  EXPECT_EQ(outline(agenda_in(pnml("<name><text>a@b</text></name><delay>2</delay>")).entries),
            "in-1/a@b(2) in-2/a@b(2)");
  const Agenda agenda = agenda_in(pnml(R"(<toolspecific tool="gridq" version="1"><time>1min</time>
                                          <command>a &amp;&amp; b</command></toolspecific>)"));
  EXPECT_EQ(outline(agenda.entries), "in-1/t(60) in-2/t(60)");
  EXPECT_EQ(agenda.entries[0].command, "a && b");
  EXPECT_EQ(agenda.entries[0].ways[0].token, "b");
  EXPECT_THAT(agenda.nodes(), ElementsAre("a", "b"));
}

TEST(BatchNetFiles, CpnHasLatin1ConstantsFusionsAndDelaysOnArcs) {
  const Agenda agenda = agenda_in(R"(<?xml version="1.0" encoding="iso-8859-1"?>
    <workspaceElements><cpnet><globbox><block>
      <color><id>E</id><enum><id>e</id></enum></color><ml>val slow = 40;</ml><ml>val jobs = 1`("x",1)++1`("y",2);</ml>
    </block></globbox><page>
      <place id="in"><text>In</text><initmark><text>jobs</text></initmark></place>
      <place id="r1"><text>Pool</text><type><text>E</text></type><initmark><text>2`e</text></initmark><fusioninfo name="F"/></place>
      <place id="r2"><text>Pool</text><fusioninfo name="F"/></place>
      <trans id="t"><text>pr)"
                                  "\xE9"
                                  R"(t</text><time><text>@+ slow</text></time></trans>
      <arc orientation="PtoT"><transend idref="t"/><placeend idref="in"/><annot><text>(j,n)</text></annot></arc>
      <arc orientation="PtoT"><transend idref="t"/><placeend idref="r1"/><annot><text>e</text></annot></arc>
      <arc orientation="TtoP"><transend idref="t"/><placeend idref="r2"/><annot><text>e@+2</text></annot></arc>
    </page></cpnet></workspaceElements>)");
  EXPECT_EQ(outline(agenda.entries), "x/prét(42) y/prét(42)");
  EXPECT_THAT(agenda.slot_names(), ElementsAre("Pool#1", "Pool#2"));
}

TEST(BatchNetFiles, WhatCannotBePlannedIsNamedWithItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {pnml("<condition><text>x > 1</text></condition>"),
       R"(n.xml:5: transition "t": it has a guard)"},
      {pnml("", R"(<type value="inhibitor"/>)"), R"(n.xml:6: the arc from "in" to "t": its type)"},
      {pnml("", "<inscription><text>2</text></inscription>"),
       R"(n.xml:5: transition "t" moves 2 tokens)"},
      {pnml("<time>-1</time>"), R"(n.xml:5: transition "t": "-1s" is negative)"},
      {pnml("<name>"), "n.xml:5: it is not well-formed XML"},
      {R"(<!DOCTYPE pnml [<!ENTITY x SYSTEM "names.txt">]>)" + pnml("<name>&x;</name>"),
       "entities are never fetched"},
      {"<pnml><net/></pnml>", "n.xml: the net has no transitions"},
      {"<svg/>", "a net starts with <pnml>"}};
  for (const auto& one : cases) {
    EXPECT_THAT(refusal_of([&] { agenda_in(one.first); }), HasSubstr(one.second));
  }
}

TEST(BatchPlanFile, ItIsReadBackWholeOrRefused) {
  Agenda agenda{entries_in("chain,name,command,input,size\nx,a,make \"it\",i 1|i2,2kB\nx,b,,,\n"),
                {{"n"}, {"m"}}};
  agenda.batch = {2, {{{Duration{1}, forever}}, {{Duration{3}, Duration{2}}, 0}}};
  const Plan plan{
      batch::Method::mip, {{0, 0, {}, Duration{1}}, {1, 1, Duration{1}, Duration{3}}}, Duration{3}};
  const std::string saved = plan_json(agenda, plan);
  const Planned read = read_plan_json(saved, "p.json");
  EXPECT_EQ(plan_json(read.agenda, read.plan), saved);

  for (const auto& [from, to] : {std::pair{"\"slot\": 1", "\"slot\": 2"},
                                 {"\"slot\": 2", "\"slot\": 0"},
                                 {R"("after": "x/a")", R"("after": "x/b")"},
                                 {"\"times\"", "\"tames\""},
                                 {"}", ""}}) {
    std::string damaged = saved;
    damaged.replace(damaged.find(from), std::string_view{from}.size(), to);
    EXPECT_THAT(refusal_of([&] { read_plan_json(damaged, "p.json"); }), HasSubstr("p.json: "));
  }
}

}  // namespace
}  // namespace gridq::batch
