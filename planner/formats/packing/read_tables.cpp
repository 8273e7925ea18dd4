#include <fmt/core.h>

#include <algorithm>

#include "base/strings.hpp"
#include "base/table_reader.hpp"
#include "planner/formats/packing/readers.hpp"
#include "planner/formats/totals.hpp"

namespace gridq::packing {
namespace {

/// Runs `read`, and blames a cell for what it refuses.
template <class Read>
auto blaming(const TableReader& table, std::size_t column, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw table.error(column, error.what());
  }
}

Count count_in(const TableReader& table, std::size_t column) {
  const std::string text = table.decimal(column);
  return blaming(table, column, [&] { return parse_count(text); });
}

std::optional<Count> optional_count(const TableReader& table, std::string_view name) {
  const std::optional<std::size_t> column = table.column(name);
  return column && !table.cell(*column).empty() ? std::optional{count_in(table, *column)}
                                                : std::nullopt;
}

std::string name_in(const TableReader& table) {
  const std::size_t column = *table.column("name");
  refuse_row_of_totals(table, column);
  return std::string{table.cell(column)};
}

struct ResourceColumn {
  std::size_t index;
  std::string key;
  /// From a heading such as "memory (GiB)".
  std::string unit;
};

template <class Wanted>
std::vector<ResourceColumn> resource_columns(const TableReader& table, Wanted wanted) {
  std::vector<ResourceColumn> columns;
  for (std::size_t index = 0; index < table.headings().size(); ++index) {
    const std::string_view heading = table.headings()[index];
    ResourceColumn column{index, resource_key(heading)};
    if (const std::size_t open = heading.find_first_of("([");
        open != std::string_view::npos && (heading.ends_with(')') || heading.ends_with(']'))) {
      column.key = resource_key(heading.substr(0, open));
      column.unit = trim(heading.substr(open + 1, heading.size() - open - 2));
    }
    if (column.key.empty() || !wanted(column)) {
      continue;
    }
    if (std::ranges::count(columns, column.key, &ResourceColumn::key) > 0) {
      throw table.error(index,
                        fmt::format("another column gives {} too; keep one", quote(column.key)));
    }
    columns.push_back(std::move(column));
  }
  return columns;
}

/// Which columns hold text without any digit, and so neither amounts nor limits.
std::vector<bool> columns_of_words(TableReader& table) {
  std::vector<bool> words(table.headings().size());
  std::vector<bool> digits(words.size());
  while (table.next()) {
    for (std::size_t column = 0; column < table.width(); ++column) {
      digits[column] = digits[column] ||
                       table.cell(column).find_first_of("0123456789") != std::string_view::npos;
      words[column] = !digits[column] && (words[column] || !table.cell(column).empty());
    }
  }
  table.rewind();
  return words;
}

void note_skipped(const TableReader& table, const ResourceColumn& column, Draft& draft) {
  draft.notes.emplace_back(table.error(column.index, "this column is skipped").what());
}

Profile profile_in(const TableReader& table, const std::vector<ResourceColumn>& columns,
                   std::string_view advice) {
  Profile profile{table.origin()};
  for (const ResourceColumn& column : columns) {
    std::string text = table.decimal(column.index);
    // A blank under "gpus" means none. Under "memory" it was more likely forgotten.
    if (column.index >= table.width() ||
        (text.empty() && (column.key == "cores" || column.key == "memory"))) {
      throw table.error(column.index, "the amount is missing; write 0 for none");
    }
    try {
      profile.amounts[column.key] = parse_series(text.empty() ? "0" : text, column.unit);
    } catch (const InputError& error) {
      throw table.error(column.index, fmt::format("{}{}", error.what(), advice));
    }
  }
  return profile;
}

/// The first column may be a data frame's row numbers, which have no heading.
void refuse_stray_cells(const TableReader& table) {
  for (std::size_t column = 1; column < table.width(); ++column) {
    if (table.headings()[column].empty() && !table.cell(column).empty()) {
      throw InputError(table.origin(), fmt::format("{} is in column {}, which has no heading",
                                                   quote(table.cell(column)), column + 1));
    }
  }
}

/// Reads "[(db, 0), (cache, 2)]".
void read_pairs(std::string_view text, const Names& names, std::vector<Limit>& limits) {
  for (text = trim(text.substr(1, text.size() - 2)); !text.empty();) {
    const std::size_t close = text.find(')');
    const std::size_t comma = text.rfind(',', close);
    if (!text.starts_with('(') || close == std::string_view::npos ||
        comma == std::string_view::npos) {
      throw InputError(fmt::format("{} is not a pair such as (db, 0)", quote(text)));
    }
    std::string_view name = trim(text.substr(1, comma - 1));
    if (name.size() > 2 && name.front() == '\'' && name.back() == '\'') {
      name = name.substr(1, name.size() - 2);  // As Python prints it.
    }
    limits.push_back(
        {names.at(name), parse_count(trim(text.substr(comma + 1, close - comma - 1)))});
    text.remove_prefix(std::min(text.find_first_not_of(", ", close + 1), text.size()));
  }
}

/// Reads "db=0 cache=2". A colon may stand for "=", and a comma or semicolon for the space.
void read_assignments(std::string_view text, const Names& names, std::vector<Limit>& limits) {
  while (!text.empty()) {
    const std::size_t sign = text.find_first_of("=:");
    if (sign == std::string_view::npos) {
      throw InputError(
          fmt::format("{} is not a limit such as db=0, or a list such as [(db, 0)]", quote(text)));
    }
    const AppIndex other = names.at(trim(text.substr(0, sign)));
    text = trim(text.substr(sign + 1));
    const std::string_view count = text.substr(0, text.find_first_of(",; \n"));
    limits.push_back({other, parse_count(trim(count))});
    text.remove_prefix(std::min(text.find_first_not_of(",; \r\n", count.size()), text.size()));
  }
}

void read_limits(std::string_view text, const Names& names, std::vector<Limit>& limits) {
  if (text.starts_with('[') && text.ends_with(']')) {
    limits.reserve(limits.size() + static_cast<std::size_t>(std::ranges::count(text, '(')));
    read_pairs(text, names, limits);
  } else {
    read_assignments(text, names, limits);
  }
}

/// Undoes the apostrophe of `csv_cell`.
std::string_view as_named(std::string_view cell, const Names& names) {
  const bool guarded = cell.starts_with('\'') && cell.find_first_of("=+-@", 1) == 1;
  return guarded && !names.find(cell) ? cell.substr(1) : cell;
}

}  // namespace

Draft read_app_table(std::string text, const std::string& source,
                     const std::vector<std::string>& ignored) {
  const std::vector<TableReader::Column> known{
      {{"name", "app", "app_id", "application", "service"}, true},
      {{"replicas", "nb_instances", "instances", "count"}},
      {{"max_per_node"}},
      {{"limits", "inter_aff", "affinity"}}};
  TableReader table{std::move(text), source, known};
  std::vector<std::string> skipped{"inter_degree", "notes",    "note",
                                   "comment",      "comments", "description"};
  std::ranges::transform(ignored, std::back_inserter(skipped), resource_key);
  Draft draft;
  const std::vector<bool> wordy = columns_of_words(table);
  const auto columns = resource_columns(table, [&](const ResourceColumn& column) {
    const auto is_this = [&](const TableReader::Column& other) {
      return table.column(other.spellings.front()) == column.index;
    };
    if (std::ranges::any_of(known, is_this) || std::ranges::count(skipped, column.key) > 0) {
      return false;
    }
    if (wordy[column.index]) {
      note_skipped(table, column, draft);
    }
    return !wordy[column.index];
  });

  std::ranges::transform(columns, std::back_inserter(draft.resources), &ResourceColumn::key);
  const std::optional<std::size_t> replicas = table.column("replicas");
  const std::optional<std::size_t> limits = table.column("limits");
  std::vector<std::string_view> limit_cells;
  while (table.next()) {
    refuse_stray_cells(table);
    const std::string name = name_in(table);
    Profile demand = profile_in(table, columns, " (--ignore skips a column that is no resource)");
    const AppIndex app =
        draft.add_app(name, replicas ? count_in(table, *replicas) : 1, std::move(demand));
    if (const std::optional<Count> most = optional_count(table, "max_per_node")) {
      draft.problem.apps[app].limits.push_back({app, *most});
    }
    limit_cells.push_back(limits ? table.cell(*limits) : "");
  }
  // A limit may name an application further down.
  for (std::size_t app = 0; app < limit_cells.size(); ++app) {
    try {
      read_limits(limit_cells[app], draft.app_names, draft.problem.apps[app].limits);
    } catch (const InputError& error) {
      throw InputError(draft.demands[app].origin,
                       fmt::format("{}: {}", table.headings()[*limits], error.what()));
    }
  }
  return draft;
}

void read_node_table(std::string text, const std::string& source, Draft& draft) {
  TableReader table{std::move(text),
                    source,
                    {{{"name", "node", "host", "hostname", "machine"}, true}, {{"count"}}}};
  const auto columns = resource_columns(table, [&](const ResourceColumn& column) {
    const bool asked_for = std::ranges::count(draft.resources, column.key) > 0;
    if (!asked_for && column.index != table.column("name") &&
        column.index != table.column("count")) {
      note_skipped(table, column, draft);
    }
    return asked_for;
  });
  while (table.next()) {
    refuse_stray_cells(table);
    const std::string name = name_in(table);
    draft.add_nodes(name, optional_count(table, "count"), profile_in(table, columns, ""));
  }
}

void read_placement(std::string text, const std::string& source, Draft& draft) {
  TableReader table{std::move(text),
                    source,
                    {{{"node"}, true},
                     {{"app", "application", "service"}, true},
                     {{"replicas", "instances", "count"}, true}}};
  const std::size_t node_column = *table.column("node");
  const std::size_t app_column = *table.column("app");
  const bool nodes_listed = !draft.problem.nodes.empty();
  while (table.next()) {
    const std::string node{as_named(table.cell(node_column), draft.node_names)};
    // Beside listed nodes, an unknown name is a slip, unless an earlier plan made it up.
    if (!draft.node_names.find(node) && draft.new_node &&
        (!nodes_listed || node.starts_with("new-"))) {
      draft.add_nodes(node, std::nullopt, {table.origin(), draft.new_node->amounts});
    }
    Contents& running =
        draft.problem.nodes[blaming(table, node_column, [&] { return draft.node_names.at(node); })]
            .running;
    const AppIndex app = blaming(table, app_column, [&] {
      return draft.app_names.at(as_named(table.cell(app_column), draft.app_names));
    });
    const Count replicas = count_in(table, *table.column("replicas"));
    if (const auto group = std::ranges::find(running, app, &Group::app); group != running.end()) {
      group->replicas = blaming(table, app_column, [&] {
        return parse_count(std::to_string(group->replicas + replicas));
      });
    } else if (replicas > 0) {
      running.push_back({app, replicas});
    }
  }
}

}  // namespace gridq::packing
