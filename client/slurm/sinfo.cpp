#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/strings.hpp"
#include "client/grid_choice.hpp"
#include "client/slurm/columns.hpp"
#include "client/slurm/commands.hpp"
#include "client/slurm/partitions.hpp"

namespace gridq::slurm_commands {
namespace {

// clang-format off
constexpr auto sinfo_flags = std::to_array<Option>({
    {"all", 'a'}, {"clusters:", 'M'}, {"format:", 'o'}, {"long", 'l'}, {"Node", 'N'},
    {"noheader", 'h'}, {"partition:", 'p'}, {"summarize", 's'},
    {"json", 0, "use `gridq status --json`"},
});
// clang-format on

struct NodeRow {
  const Partition& partition;
  const AgentStatus& node;
};

struct NodeField {
  char letter;
  std::string_view heading;
  std::string (*of)(const NodeRow&);
};

std::string node_state(const AgentStatus& node, bool is_brief) {
  if (node.state != "up") {
    const std::string_view drained = is_brief ? "drain" : "drained";
    return std::string{node.state == "down" ? "down" : drained};
  }
  if (node.used.cpus >= node.capacity.cores) {
    return is_brief ? "alloc" : "allocated";
  }
  const std::string_view mixed = is_brief ? "mix" : "mixed";
  return std::string{node.used.cpus == 0 ? "idle" : mixed};
}

constexpr auto node_fields = std::to_array<NodeField>({
    {'P', "PARTITION",
     [](const NodeRow& row) {
       return row.partition.name + (row.partition.name == default_partition ? "*" : "");
     }},
    {'R', "PARTITION", [](const NodeRow& row) { return row.partition.name; }},
    {'a', "AVAIL", [](const NodeRow& /*row*/) { return std::string{"up"}; }},
    {'l', "TIMELIMIT", [](const NodeRow& /*row*/) { return std::string{"infinite"}; }},
    {'t', "STATE", [](const NodeRow& row) { return node_state(row.node, true); }},
    {'T', "STATE", [](const NodeRow& row) { return node_state(row.node, false); }},
    {'n', "HOSTNAMES", [](const NodeRow& row) { return row.node.name; }},
    {'c', "CPUS", [](const NodeRow& row) { return std::to_string(row.node.capacity.cores); }},
    {'m', "MEMORY",
     [](const NodeRow& row) { return std::to_string(row.node.capacity.memory.value() >> 20U); }},
    {'G', "GRES",
     [](const NodeRow& row) {
       return row.node.capacity.gpus > 0 ? fmt::format("gpu:{}", row.node.capacity.gpus) : "(null)";
     }},
    {'f', "AVAIL_FEATURES",
     [](const NodeRow& row) {
       return row.node.capacity.tags.empty()
                  ? "(null)"
                  : fmt::format("{}", fmt::join(row.node.capacity.tags, ","));
     }},
    // These two describe all the nodes that share a line.
    {'D', "NODES", nullptr},
    {'N', "NODELIST", nullptr},
});

const NodeField& node_field(char letter) {
  const auto* const field = std::ranges::find(node_fields, letter, &NodeField::letter);
  if (field == node_fields.end()) {
    throw InputError(fmt::format("gridq's sinfo has no field %{}", printable({&letter, 1})));
  }
  return *field;
}

std::string node_line(const std::string& format, const NodeRow& row, const Words& names) {
  return fill_columns(format, [&](char letter) {
    if (const NodeField& field = node_field(letter); field.of != nullptr) {
      return field.of(row);
    }
    return letter == 'D' ? std::to_string(names.size()) : fmt::format("{}", fmt::join(names, ","));
  });
}

/// Nodes share a line if they are alike in all that it shows.
void print_partition(const Partition& partition, const std::string& format, bool by_node) {
  std::map<std::string, std::pair<const AgentStatus*, Words>> lines;
  for (const AgentStatus& node : partition.nodes) {
    auto& [sample, names] = lines[by_node ? node.name : node_line(format, {partition, node}, {})];
    sample = &node;
    names.push_back(node.name);
  }
  for (const auto& [key, line] : lines) {
    fmt::print("{}\n", node_line(format, {partition, *line.first}, line.second));
  }
}

}  // namespace

int sinfo(const Words& words) {
  const Arguments flags{sinfo_flags, words};
  const std::string format = flags.find("format").value_or(
      flags.has("Node") ? "%12N %.5D %.12P %t" : "%12P %.5a %.10l %.6D %.6t %N");
  const std::string heading =
      fill_columns(format, [](char letter) { return std::string{node_field(letter).heading}; });
  const auto status = GridChoice{}.connect_or_start()->ask<Status>(GetStatus{});
  if (!flags.has("noheader")) {
    fmt::print("{}\n", heading);
  }
  const Words wanted = flags.list("partition");
  for (const Partition& partition : partitions_of(status)) {
    if (wanted.empty() || std::ranges::count(wanted, partition.name) > 0) {
      print_partition(partition, format, flags.has("Node"));
    }
  }
  return 0;
}

}  // namespace gridq::slurm_commands
