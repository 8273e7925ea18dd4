#include "agents/learning/knowledge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/strings.hpp"
#include "base/text_table.hpp"
#include "base/units.hpp"

namespace gridq {
namespace {

// Each is followed by a program's name, and has a number for each resource.
constexpr std::string_view runs_of = "runs of ";
constexpr std::string_view failure_rate_of = "failure rate of ";
constexpr std::string_view run_time_of = "run time of ";

bool is_of_a_program(std::string_view table) {
  return std::ranges::any_of(std::array{runs_of, failure_rate_of, run_time_of},
                             [&](std::string_view start) { return table.starts_with(start); });
}

std::string table_of(std::string_view start, std::string_view program) {
  return fmt::format("{}{}", start, program);
}

std::optional<double> number_in(const Learned& learned, const std::string& table,
                                const std::string& key) {
  const auto found = learned.tables.find(table);
  if (found == learned.tables.end() || !found->second.contains(key)) {
    return std::nullopt;
  }
  return found->second.at(key);
}

std::string programs_text(const Learned& learned) {
  TextTable table{{"PROGRAM", "RESOURCE", ">RUN TIME", ">FAILURE RATE", ">RUNS"}};
  for (const auto& [program, resource, runs, failure_rate, run_time] : pairings_in(learned)) {
    table.add({program, resource, run_time ? to_text(*run_time) : "-",
               fmt::format("{:.0f}%", 100 * failure_rate), fmt::format("{:.0f}", runs)});
  }
  return table.empty() ? "" : '\n' + table.text();
}

std::string prices_text(const Learned& learned) {
  LearnedTable prices;
  if (const auto heard = learned.tables.find(prices_table); heard != learned.tables.end()) {
    prices = heard->second;
  }
  if (const std::optional<double> own = number_in(learned, own_price_table, own_price_key)) {
    prices[learned.agent] = *own;
  }
  TextTable table{{"RESOURCE", ">PRICE"}};
  for (const auto& [resource, price] : prices) {
    table.add({resource, fmt::format("{:.2f}", price * seconds_priced)});
  }
  return table.empty() ? ""
                       : '\n' + table.text() +
                             "A price is the slowdown that one core-minute on a full resource "
                             "causes to later jobs.\n";
}

std::string values_text(const Learned& learned) {
  std::string text;
  for (const auto& [name, table] : learned.tables) {
    if (table.empty() || is_of_a_program(name) || name == prices_table || name == own_price_table) {
      continue;
    }
    text += fmt::format("\n{}\n", printable(name));
    for (const auto& [key, value] : table) {
      text += fmt::format("  {:+9.4f}  {}\n", value, printable(key));
    }
  }
  return text.empty() ? "" : "\nOf two choices, it prefers the one with the higher value.\n" + text;
}

}  // namespace

std::vector<Pairing> pairings_in(const Learned& learned) {
  std::vector<Pairing> pairings;
  for (const auto& [name, table] : learned.tables) {
    if (!name.starts_with(runs_of)) {
      continue;
    }
    const std::string program = name.substr(runs_of.size());
    for (const auto& [resource, runs] : table) {
      const auto seconds = number_in(learned, table_of(run_time_of, program), resource);
      pairings.push_back(
          {program, resource, runs,
           number_in(learned, table_of(failure_rate_of, program), resource).value_or(0),
           seconds ? std::optional{Duration{*seconds}} : std::nullopt});
    }
  }
  return pairings;
}

void set_pairings(const std::vector<Pairing>& pairings, Learned& learned) {
  std::erase_if(learned.tables, [](const auto& named) { return is_of_a_program(named.first); });
  for (const auto& [program, resource, runs, failure_rate, run_time] : pairings) {
    learned.tables[table_of(runs_of, program)][resource] = runs;
    learned.tables[table_of(failure_rate_of, program)][resource] = failure_rate;
    if (run_time) {
      learned.tables[table_of(run_time_of, program)][resource] = std::min(run_time->value(), 1e18);
    }
  }
}

std::string describe_learned(std::string_view text) {
  const Learned learned = parse_learned(text);
  const std::string tables = programs_text(learned) + prices_text(learned) + values_text(learned);
  if (tables.empty()) {
    return fmt::format("{} has learned nothing yet.\n", printable(learned.agent));
  }
  return fmt::format("What {} has learned.\n{}", printable(learned.agent), tables);
}

}  // namespace gridq
