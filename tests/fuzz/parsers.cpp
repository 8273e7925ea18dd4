// Every parser that gridq has of its own, in families. An input's first byte picks the parser.
#include "agents/learning/knowledge.hpp"
#include "agents/learning/learned.hpp"
#include "base/files.hpp"
#include "base/strings.hpp"
#include "base/units.hpp"
#include "broker/policies.hpp"
#include "client/arrays.hpp"
#include "history/classify/classifiers.hpp"
#include "history/csv.hpp"
#include "live/files/placeholders.hpp"
#include "live/grid/access.hpp"
#include "planner/formats/batch/readers.hpp"
#include "planner/formats/batch/writers.hpp"
#include "planner/formats/packing/readers.hpp"
#include "services/policies/model.hpp"
#include "services/service_file.hpp"
#include "sim/platform/platform_file.hpp"
#include "sim/workload/batsim.hpp"
#include "sim/workload/clock_text.hpp"
#include "sim/workload/job_list.hpp"
#include "sim/workload/swf.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/sandbox.hpp"

namespace gridq::testing {
namespace {

using Text = const std::string&;

struct Parser {
  /// May throw an InputError, and nothing else.
  std::function<void(Text)> parse;
  std::vector<std::string> samples;
};

FuzzTarget family(std::string name, std::vector<Parser> (*make)()) {
  const auto seeds = [make] {
    std::vector<std::string> inputs;
    for (char number = 0; const Parser& parser : make()) {
      for (Text sample : parser.samples) {
        inputs.push_back(number + sample);
      }
      ++number;
    }
    return inputs;
  };
  const auto feed = [make, parsers = std::vector<Parser>{}](std::string_view input) mutable {
    if (parsers.empty()) {
      parsers = make();
    }
    const std::size_t number = input.empty() ? 0 : static_cast<unsigned char>(input[0]);
    try {
      parsers[number % parsers.size()].parse(std::string{input.substr(input.empty() ? 0 : 1)});
      return true;
    } catch (const InputError&) {
      return false;
    }
  };
  return {std::move(name), seeds, feed};
}

std::string example(Text name) { return read_file(source_file("configs/" + name), largest_config); }

/// As the verb does it.
void assemble_checked(packing::Draft draft) {
  if (draft.problem.apps.empty() || draft.resources.empty() ||
      (!draft.new_node && draft.problem.nodes.empty())) {
    throw InputError("there is nothing to pack, or nowhere to put it");
  }
  packing::assemble(std::move(draft), false);
}

void assemble_on_roomy_nodes(packing::Draft draft) {
  draft.new_node.emplace();
  for (Text resource : draft.resources) {
    draft.new_node->amounts[resource].append(resource == "memory" ? "64GiB" : "64");
  }
  assemble_checked(std::move(draft));
}

std::vector<Parser> toml_parsers() {
  return {
      {[](Text text) { parse_config(text, "grid.toml", {}, Policies{}.names()); },
       {example("paper.toml"), example("fault.toml"), example("burst.toml"), example("demo.toml")}},
      {[grid = example("queue.toml")](Text text) {
         parse_config(grid, "grid.toml", {text}, Policies{}.names());
       },
       {"policy.placement=random", "sim.duration=1h"}},
      {[](Text text) { services::parse_service_file(text, "/absent/services.toml", "desk"); },
       {example("services/shop.toml")}},
      {[](Text text) { assemble_checked(packing::read_toml(text, "apps")); },
       {example("pack/day-and-night.toml")}}};
}

std::vector<Parser> table_parsers() {
  const std::string apps = example("pack/services.csv");
  return {
      {[](Text text) { assemble_on_roomy_nodes(packing::read_app_table(text, "apps", {})); },
       {apps, "app_id\tnb_instances\tcore\tinter_degree\tinter_aff\n1\t3\t[1, 2]\t1\t[(1, 2)]\n"}},
      {[apps](Text text) {
         packing::Draft draft = packing::read_app_table(apps, "apps", {});
         packing::read_node_table(text, "nodes", draft);
         assemble_checked(std::move(draft));
       },
       {example("pack/nodes.csv")}},
      {[](Text text) {
         packing::Draft draft = packing::read_app_table("name,cores\nweb,1\n", "apps", {});
         packing::read_node_table("name,cores\na,4\n", "nodes", draft);
         packing::read_placement(text, "placement", draft);
         assemble_checked(std::move(draft));
       },
       {"node,app,replicas\na,web,1\n"}},
      {[](Text text) { batch::link_chains(batch::read_task_table(text, "tasks")); },
       {example("batch/tasks.csv"), example("batch/chains.csv")}},
      {[](Text text) { batch::read_node_table(text, "nodes"); }, {example("batch/nodes.csv")}},
      {[](Text text) { parse_history(text, "history"); },
       {history_header() + history_row({.name = "=zip", .resource = "a", .loads = {{"a", 1}}}),
        "Jobs\r\nName;Resource;Run Time\r\n\"a;\"\"b\";r;1,5\r\n"}}};
}

std::vector<Parser> trace_parsers() {
  return {{[](Text text) { sim::parse_swf(text, "trace"); },
           {"; Version: 2\n1 0 -1 10 2 -1 -1 2 60 -1 1 1 1 1 1 -1 -1 -1\n"}},
          {[](Text text) { sim::parse_batsim(text, "trace"); },
           {R"({"jobs": [{"id": 1, "subtime": 0, "walltime": 9, "res": 1, "profile": "p"}],
                "profiles": {"p": {"type": "delay", "delay": 5}}})"}},
          {[](Text text) { sim::parse_job_list(text, "trace", {}); },
           {"id,submit,run_time,cpus,deadline,input\na,2026-03-31 14:05:00,1:30:00,2,5min,1MB\n"}},
          {[](Text text) { assemble_checked(packing::read_vbp(text, "items")); },
           {"2\n10 10\n2\n3 4 2\n5 1 1\n"}},
          {[](Text text) {
             const sim::Profile profile = sim::parse_profile(text, {"profile"});
             sim::ProfileCursor cursor{profile, Random{1}};
             for (int changes = 0; changes < 20 && cursor.next(); ++changes) {
             }
           },
           {example("platform/desk.profile"), example("platform/uplink.profile")}}};
}

std::vector<Parser> xml_parsers() {
  return {{[](Text text) { batch::agenda_of(batch::read_net(text, "net")); },
           {example("batch/learning.pnml"), example("batch/learning.cpn")}},
          {[](Text text) { sim::parse_platform(text, source_file("configs/platform/x.xml")); },
           {example("platform/two-sites.xml")}}};
}

std::string sample_classifiers() {
  std::vector<classify::Example> examples;
  for (unsigned job = 0; job < 4; ++job) {
    examples.push_back(
        {{.name = "zip", .loads = {{"a", 1.0 * job}, {"b", 1.5}}}, job < 2 ? "a" : "b"});
  }
  Random random{1};
  return classify::Classifiers::fit(examples, random).save();
}

std::string sample_plan() {
  const batch::Agenda agenda{.entries = {{.name = "a", .id = "a", .command = "true"}},
                             .slots = {{.node = "n"}},
                             .batch = {1, {{.times = {Duration{1}}}}}};
  return batch::plan_json(agenda, {.schedule = {{.end = Duration{1}}}, .bound = Duration{1}});
}

std::string sample_access() {
  const Sandbox box;
  const live::KeyPair keys = live::KeyPair::generate();
  live::Access{"guest", Role::resource, keys, "main", keys.public_key, Address{"head", 7400}}.save(
      box.path() / "access");
  return box.read("access");
}

std::vector<Parser> state_parsers() {
  Random random{1};
  return {{describe_learned, {to_text(Learned{"main", {{"placement", {{"q fast a", 0.5}}}}})}},
          {[](Text text) {
             const auto classifiers = classify::Classifiers::load(text);
             for (const auto model : {classify::Model::mlp, classify::Model::svm}) {
               classifiers.scores(model, {.name = "zip", .loads = {{"a", 1}, {"b", 2}}});
             }
           },
           {sample_classifiers()}},
          {services::Model::load, {services::Model{random}.save()}},
          {[](Text text) { batch::read_plan_json(text, "plan"); }, {sample_plan()}},
          {[](Text text) { live::Access::parse(text, "access"); }, {sample_access()}}};
}

std::vector<Parser> word_parsers() {
  return {{parse_quantity<Duration>, {"1.5min"}},
          {parse_quantity<Bytes>, {"2GiB"}},
          {parse_quantity<Bandwidth>, {"1e2 Mbps"}},
          {parse_quantity<Speed>, {"250MIPS"}},
          {parse_quantity<Frequency>, {"0.4/s"}},
          {Address::parse, {"tcp://[::1]:7400"}},
          {parse_array, {"1,5,10-20:2"}},
          {[](Text text) { live::expand(text, text, 7); }, {"a/b.c {} {/.} {#} {{"}},
          {[](Text text) { packing::parse_series(text); }, {"[500m, 1.2]"}},
          {batch::parse_nodes, {"a,b=2.5"}},
          {sim::parse_clock, {"2-01:30:00.5"}},
          {sim::parse_date, {"2026-03-31T14:05+02:00"}},
          {[](Text text) { printable(valid_utf8(as_utf8(text))); }, {"\xFF\xFE\x3D\xD8\x01\xDE"}}};
}

}  // namespace

std::vector<FuzzTarget> parser_targets() {
  return {family("toml", toml_parsers),    family("tables", table_parsers),
          family("traces", trace_parsers), family("xml", xml_parsers),
          family("state", state_parsers),  family("words", word_parsers)};
}

}  // namespace gridq::testing
