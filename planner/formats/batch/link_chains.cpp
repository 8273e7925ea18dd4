#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/table_reader.hpp"
#include "base/words.hpp"
#include "planner/formats/batch/readers.hpp"

namespace gridq::batch {
namespace {

using Rows = std::vector<std::size_t>;

/// A slip in a chain's name would otherwise let its tasks run out of order.
void refuse_near_misses(const std::vector<Entry>& rows) {
  std::map<std::string, std::string_view> spellings;
  for (const Entry& row : rows) {
    const std::string folded =
        fold_heading(row.chain.substr(0, row.chain.find_last_not_of(".,;") + 1));
    if (const std::string_view first = spellings.emplace(folded, row.chain).first->second;
        first != row.chain) {
      throw InputError(row.origin,
                       fmt::format("chain: {} is nearly {}; spell them alike, or tell them apart",
                                   quote(row.chain), quote(first)));
    }
  }
}

/// By `step`, or else in the order of the rows.
void link_by_column(TaskTable& table) {
  std::map<std::string_view, Rows> chains;
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    if (!table.rows[row].chain.empty()) {
      chains[table.rows[row].chain].push_back(row);
    }
  }
  for (auto& [name, rows] : chains) {
    if (std::ranges::any_of(rows, [&](std::size_t row) { return !table.afters[row].empty(); })) {
      continue;
    }
    std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return table.steps[row]; });
    for (std::size_t i = 1; i < rows.size(); ++i) {
      const std::optional<double> before = table.steps[rows[i - 1]];
      const std::optional<double> step = table.steps[rows[i]];
      if (step && (!before || before == step)) {
        throw InputError(
            table.rows[rows[i - 1]].origin,
            fmt::format("step: each task of {} needs a number of its own", quote(name)));
      }
      table.rows[rows[i]].after = rows[i - 1];
    }
  }
}

void link_by_after(TaskTable& table) {
  std::map<std::pair<std::string_view, std::string_view>, Rows> named;
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    named[{table.rows[row].chain, table.rows[row].name}].push_back(row);
  }
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    Entry& entry = table.rows[row];
    const std::string& name = table.afters[row];
    if (name.empty()) {
      continue;
    }
    const Rows& found = named[{entry.chain, name}];
    if (found.size() != 1) {
      throw InputError(entry.origin,
                       fmt::format("after: {} task{} is named {}; a task follows exactly one other",
                                   found.empty() ? "no" : "more than one",
                                   entry.chain.empty() ? "" : " of its chain", quote(name)));
    }
    entry.after = found.front();
  }
}

}  // namespace

std::vector<Entry> link_chains(TaskTable table) {
  refuse_near_misses(table.rows);
  link_by_column(table);
  link_by_after(table);
  std::vector<Entry>& rows = table.rows;
  std::vector<std::optional<std::size_t>> followers(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].after && std::exchange(followers[*rows[row].after], row)) {
      throw InputError(rows[row].origin,
                       fmt::format("after: another task follows {} too; a chain does not fork",
                                   quote(rows[*rows[row].after].name)));
    }
  }
  std::vector<Entry> entries;
  std::vector<bool> placed(rows.size());
  for (std::size_t head = 0; head < rows.size(); ++head) {
    for (std::optional row = head; row && !rows[head].after; row = followers[*row]) {
      placed[*row] = true;
      Entry& entry = entries.emplace_back(rows[*row]);
      entry.after = entry.after ? std::optional{entries.size() - 2} : std::nullopt;
    }
  }
  if (const auto left = std::find(placed.begin(), placed.end(), false); left != placed.end()) {
    const Entry& entry = rows[static_cast<std::size_t>(left - placed.begin())];
    throw InputError(entry.origin,
                     fmt::format("after: {} would have to follow itself", quote(entry.name)));
  }
  assign_ids(entries);
  return entries;
}

}  // namespace gridq::batch
