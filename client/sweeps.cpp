#include "client/sweeps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include <memory>
#include <set>
#include <utility>
#include "base/files.hpp"
#include "base/table_reader.hpp"
#include "base/words.hpp"
#include "client/standard_input.hpp"
#include "live/files/sweep.hpp"

namespace gridq {
namespace {

constexpr Bytes largest_sweep_table{200'000'000};

bool is_value_name(std::string_view name) {
  const auto fits = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name.front())) == 0 &&
         name.front() != '-' && std::ranges::all_of(name, fits);
}

/// One value, or a range of whole numbers such as 1-3, 08-12 or 0-100:10.
struct ListItem {
  std::string text;
  std::uint64_t first = 0;
  std::uint64_t step = 0;
  std::uint64_t count = 1;
  std::size_t digits = 0;

  void read_range() {
    const std::vector<std::string_view> stepped = split(text, ':');
    const std::vector<std::string_view> ends = split(stepped.front(), '-');
    const auto from = parse_number<std::uint32_t>(ends.front());
    const auto to = parse_number<std::uint32_t>(ends.back());
    const std::uint32_t by =
        stepped.size() == 1 ? 1 : parse_number<std::uint32_t>(stepped[1]).value_or(0);
    if (ends.size() == 2 && stepped.size() <= 2 && from && to && *from <= *to && by > 0) {
      first = *from;
      step = by;
      count = (*to - *from) / by + 1ULL;
      digits = text.starts_with('0') ? ends.front().size() : 0;
    }
  }

  void append_to(std::string& values) const {
    for (std::uint64_t i = 0; i < count; ++i) {
      values
          .append(step == 0
                      ? text
                      : fmt::format("{:0{}}", first + i * step, std::max<std::size_t>(digits, 1)))
          .push_back('\0');
    }
  }
};

struct ValueList {
  std::string name;
  std::vector<ListItem> items;
  std::uint64_t count = 0;
};

ValueList parse_value_list(std::string_view text) {
  const std::size_t sign = text.find('=');
  if (sign == std::string_view::npos || !is_value_name(text.substr(0, sign)) ||
      sign + 1 == text.size()) {
    throw InputError(
        Origin{"--each"},
        quote(text) + " is no name with values; write it like lr=0.1,0.01 or seed=1-3");
  }
  ValueList list{std::string{text.substr(0, sign)}};
  ListItem item;
  bool is_escaped = false;
  for (std::size_t i = sign + 1; i <= text.size(); ++i) {
    if (text.substr(i).starts_with("\\,") || text.substr(i).starts_with("\\-")) {
      item.text += text[++i];
      is_escaped = true;
    } else if (i < text.size() && text[i] != ',') {
      item.text += text[i];
    } else {
      item.text = std::string{trim(item.text)};
      if (!std::exchange(is_escaped, false)) {
        item.read_range();
      }
      list.count += item.count;
      list.items.push_back(std::exchange(item, {}));
    }
  }
  return list;
}

/// The names that stand in braces in the command, and are not among `lists`.
std::vector<std::string> names_left_open(const Order& order, const std::vector<ValueList>& lists) {
  const Command& command = order.command;
  std::vector<std::string> names;
  for (const auto* words : {&command.arguments, &command.inputs, &command.outputs,
                            &command.checkpoints, &order.sweep_variables}) {
    for (const std::string& word : *words) {
      for (const std::string_view name : live::names_within(word)) {
        const auto is_it = [&](const ValueList& list) {
          return fold_heading(list.name) == fold_heading(name);
        };
        if (is_value_name(name) && std::ranges::none_of(lists, is_it)) {
          names.emplace_back(name);
        }
      }
    }
  }
  return names;
}

/// The names that the command uses tell the header from a title above it. If one is missing, the
/// first line is taken for the header, so that the refusal can list what there is.
std::unique_ptr<TableReader> open_sweep_table(const std::string& file,
                                              const std::vector<std::string>& used) {
  const std::string text = read_file(file, largest_sweep_table);
  std::vector<TableReader::Column> columns;
  columns.reserve(used.size());
  for (const std::string& name : used) {
    columns.push_back({{fold_heading(name)}, true});
  }
  try {
    return std::make_unique<TableReader>(text, file, columns);
  } catch (const InputError&) {
    return std::make_unique<TableReader>(text, file, std::vector<TableReader::Column>{});
  }
}

std::uint64_t read_sweep_rows(TableReader& table, SweepAxis& axis) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < table.headings().size(); ++column) {
    if (!table.headings()[column].empty()) {
      columns.push_back(column);
      axis.names.push_back(table.headings()[column]);
    }
  }
  std::uint64_t rows = 0;
  for (; table.next(); ++rows) {
    for (const std::size_t column : columns) {
      if (column >= table.width()) {
        throw table.error(column,
                          "the row ends before this column; an empty cell needs its separator");
      }
      axis.values.append(table.cell(column)).push_back('\0');
    }
  }
  if (rows == 0) {
    throw InputError(Origin{table.origin().source},
                     "it has no rows below its headings, so there is nothing to run");
  }
  return rows;
}

void check_sweep_names(const Order& order, const std::vector<std::string>& used,
                       const std::string& table) {
  std::vector<std::string> names;
  std::set<std::string> folded;
  for (const SweepAxis& axis : order.sweep) {
    for (const std::string& name : axis.names) {
      names.push_back(name);
      if (!folded.insert(fold_heading(name)).second) {
        throw InputError(Origin{"--each"}, fmt::format("the name {} is given twice", quote(name)));
      }
    }
  }
  for (const std::string& name : used) {
    if (!folded.contains(fold_heading(name))) {
      throw InputError(
          Origin{table.empty() ? "--each" : table},
          fmt::format("there is no {0} {1} for {{{2}}}; {3} (for a plain brace, write {{{{{2}}})",
                      table.empty() ? "list" : "column", quote(name), name, suggest(name, names)));
    }
  }
}

/// In the code that a shell is given, a value is safe only if the shell reads nothing into it.
void refuse_values_as_code(const Order& order) {
  const std::vector<std::string>& words = order.command.arguments;
  const auto shell = std::ranges::find_if(words, is_shell);
  const auto option = std::find_if(shell, words.end(), [](const std::string& word) {
    return word.starts_with('-') && !word.starts_with("--") && word.find('c') != std::string::npos;
  });
  if (words.end() - option < 2) {
    return;
  }
  for (const SweepAxis& axis : order.sweep) {
    std::size_t position = 0;
    for (const std::string_view value : split(axis.values, '\0')) {
      const std::string& name = axis.names[position++ % axis.names.size()];
      if (value.find_first_of("$`;&|<>()'\"\\\n") != std::string_view::npos &&
          live::names_a_value(option[1], {{name, value}})) {
        throw InputError(fmt::format(
            R"(the shell would read the value {} as code; write "${}" in place of {{{}}})",
            quote(value), live::variable_named(name), printable(name)));
      }
    }
  }
}

}  // namespace

void make_sweep(const std::vector<std::string>& lists, const std::string& table, Order& order) {
  std::vector<ValueList> parsed;
  std::ranges::transform(lists, std::back_inserter(parsed), parse_value_list);
  const std::vector<std::string> used = names_left_open(order, parsed);

  double tasks = 1;
  std::vector<std::string> factors;
  if (!table.empty()) {
    const std::uint64_t rows =
        read_sweep_rows(*open_sweep_table(table, used), order.sweep.emplace_back());
    tasks = static_cast<double>(rows);
    factors.push_back(fmt::format("{} rows of {}", rows, printable(table)));
  }
  for (const ValueList& list : parsed) {
    tasks *= static_cast<double>(list.count);
    factors.push_back(fmt::format("{} of {}", list.count, list.name));
  }
  if (tasks > static_cast<double>(most_tasks)) {
    throw InputError(
        Origin{lists.empty() ? "--each-row" : "--each"},
        fmt::format("{} make {:.0f} tasks, and the limit for a job is {}; split this one",
                    fmt::join(factors, " times "), tasks, most_tasks));
  }
  for (const ValueList& list : parsed) {
    SweepAxis& axis = order.sweep.emplace_back(SweepAxis{{list.name}});
    for (const ListItem& item : list.items) {
      item.append_to(axis.values);
    }
  }
  check_sweep_names(order, used, table);
  refuse_values_as_code(order);
  order.numbering = {{1, static_cast<std::uint32_t>(tasks)}};
}

}  // namespace gridq
