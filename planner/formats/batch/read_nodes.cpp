#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/table_reader.hpp"
#include "base/words.hpp"
#include "planner/formats/batch/readers.hpp"
#include "planner/formats/totals.hpp"

namespace gridq::batch {
namespace {

double parse_speed(std::string_view text) {
  const double speed = parse_number<double>(trim(text)).value_or(0);
  if (speed >= 1e-6 && speed <= 1e6) {
    return speed;
  }
  throw InputError(fmt::format("{} is not a speed from 1e-6 to 1e6, such as 1.5", quote(text)));
}

std::size_t parse_slots(std::string_view text) {
  const double slots = parse_number<double>(text).value_or(0);
  if (slots >= 1 && slots <= most_slots && slots == std::floor(slots)) {
    return static_cast<std::size_t>(slots);
  }
  throw InputError(
      fmt::format("{} is not a number of slots from 1 to {}", quote(text), most_slots));
}

void add_node(std::vector<Node>& nodes, Node node) {
  if (node.name.empty() || std::ranges::count(nodes, node.name, &Node::name) > 0) {
    throw InputError(
        fmt::format("each node needs a name of its own, and {} is not one", quote(node.name)));
  }
  if (nodes.size() == most_slots) {
    throw InputError(fmt::format("a batch can have {} nodes", most_slots));
  }
  nodes.push_back(std::move(node));
}

}  // namespace

std::vector<Node> read_node_table(std::string text, const std::string& source) {
  TableReader table{std::move(text),
                    source,
                    {{{"name", "node", "node_name", "resource"}, true},
                     {{"speed", "performance", "processing_performance"}},
                     {{"slots", "cores"}}}};
  const auto number = [&](std::string_view name) {
    const std::optional<std::size_t> column = table.column(name);
    return column ? table.decimal(*column) : "";
  };
  std::vector<Node> nodes;
  while (table.next()) {
    refuse_row_of_totals(table, *table.column("name"));
    const std::string speed = number("speed");
    const std::string slots = number("slots");
    try {
      add_node(nodes, {std::string{table.cell(*table.column("name"))},
                       table.column("speed") ? parse_speed(speed) : 1,
                       slots.empty() ? 0 : parse_slots(slots)});
    } catch (const InputError& error) {
      throw InputError(table.origin(), error.what());
    }
  }
  if (nodes.empty()) {
    throw InputError(Origin{source}, "it lists no nodes");
  }
  return nodes;
}

std::vector<Node> parse_nodes(std::string_view list) {
  std::vector<Node> nodes;
  for (const std::string_view item : split(list, ',')) {
    const std::size_t equals = item.find('=');
    add_node(nodes, {std::string{trim(item.substr(0, equals))},
                     equals == std::string_view::npos ? 1 : parse_speed(item.substr(equals + 1))});
  }
  return nodes;
}

std::vector<double> parse_speeds(std::string_view list) {
  std::vector<double> speeds;
  std::ranges::transform(split(list, ','), std::back_inserter(speeds), parse_speed);
  if (speeds.size() > most_slots) {
    throw InputError(fmt::format("a batch can have {} nodes", most_slots));
  }
  return speeds;
}

}  // namespace gridq::batch
