#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/table_reader.hpp"
#include "base/units.hpp"
#include "base/words.hpp"
#include "planner/formats/batch/readers.hpp"
#include "planner/formats/totals.hpp"

namespace gridq::batch {
namespace {

const std::vector<TableReader::Column>& task_columns() {
  static const std::vector<TableReader::Column> columns{
      {{"name", "task", "id", "task_name", "task_id"}, true},
      {{"chain", "process", "pipeline"}},
      {{"step"}},
      {{"after", "depends_on"}},
      {{"time", "duration", "seconds", "run_time", "runtime", "predicted", "predicted_time"}},
      {{"command", "cmd"}},
      {{"image"}},
      {{"kind"}},
      {{"nodes", "node"}},
      {{"input", "inputs"}},
      {{"output", "outputs"}},
      {{"input_size", "size"}}};
  return columns;
}

/// "time", "time (min)", "time:NODE" or "time:NODE (min)".
struct TimeColumn {
  std::size_t index = 0;
  std::string node;
  std::string unit = "s";
};

std::optional<TimeColumn> as_time_column(std::size_t index, std::string_view heading) {
  TimeColumn column{index};
  if (const std::size_t open = heading.find_first_of("([");
      open != std::string_view::npos && (heading.ends_with(')') || heading.ends_with(']'))) {
    column.unit = trim(heading.substr(open + 1, heading.size() - open - 2));
    heading = heading.substr(0, open);
  }
  if (const std::size_t colon = heading.find(':'); colon != std::string_view::npos) {
    column.node = trim(heading.substr(colon + 1));
    heading = heading.substr(0, colon);
  }
  const auto is_time = [&](const TableReader::Column& known) {
    return known.spellings.front() == "time" &&
           std::ranges::count(known.spellings, fold_heading(heading)) > 0;
  };
  return std::ranges::any_of(task_columns(), is_time) ? std::optional{column} : std::nullopt;
}

class TaskReader {
 public:
  TaskReader(std::string text, const std::string& source)
      : table_(std::move(text), source, task_columns()) {
    for (std::size_t index = 0; index < table_.headings().size(); ++index) {
      sort_column(index, table_.headings()[index]);
    }
  }

  TaskTable read() && {
    while (table_.next()) {
      if (read_.rows.size() == most_batch_tasks) {
        throw InputError(table_.origin(),
                         fmt::format("a batch can have {} tasks; split it", most_batch_tasks));
      }
      read_.rows.push_back(entry());
      read_.afters.push_back(text("after"));
      read_.steps.push_back(number("step", [](const std::string& step) {
        const std::optional<double> value = parse_number<double>(step);
        if (!value || !std::isfinite(*value)) {
          throw InputError(fmt::format("{} is not a number", quote(step)));
        }
        return *value;
      }));
    }
    if (read_.rows.empty()) {
      throw InputError(Origin{table_.origin().source}, "it lists no tasks");
    }
    return std::move(read_);
  }

 private:
  void sort_column(std::size_t index, const std::string& heading) {
    const auto is_this = [&](const TableReader::Column& known) {
      return table_.column(known.spellings.front()) == index;
    };
    if (std::optional<TimeColumn> column = as_time_column(index, heading)) {
      if (std::ranges::count(times_, column->node, &TimeColumn::node) > 0) {
        throw table_.error(index, "another column has the same times; keep one");
      }
      if (!column->node.empty()) {
        read_.nodes.push_back({column->node});
      }
      times_.push_back(std::move(*column));
    } else if (!heading.empty() && std::ranges::none_of(task_columns(), is_this)) {
      read_.unknown_columns.push_back(heading);
    }
  }

  std::string text(std::string_view name) const {
    const std::optional<std::size_t> column = table_.column(name);
    return column ? std::string{table_.cell(*column)} : "";
  }

  /// Paths may hold spaces, so only "|" separates them.
  std::vector<std::string> list(std::string_view name, std::string_view separators) const {
    std::string cell = text(name);
    std::ranges::replace_if(
        cell, [&](char letter) { return separators.find(letter) != std::string_view::npos; }, '|');
    std::vector<std::string> items;
    for (const std::string_view item : split(cell, '|')) {
      if (!trim(item).empty()) {
        items.emplace_back(trim(item));
      }
    }
    return items;
  }

  template <class Parse>
  std::optional<std::invoke_result_t<Parse, std::string>> number(std::optional<std::size_t> column,
                                                                 Parse parse) const {
    if (!column || table_.cell(*column).empty()) {
      return std::nullopt;
    }
    const std::string decimal = table_.decimal(*column);
    try {
      return parse(decimal);
    } catch (const InputError& error) {
      throw table_.error(*column, error.what());
    }
  }

  template <class Parse>
  std::optional<std::invoke_result_t<Parse, std::string>> number(const char* name,
                                                                 Parse parse) const {
    return number(table_.column(name), parse);
  }

  Entry entry() const {
    Entry entry{.origin = table_.origin(),
                .name = text("name"),
                .chain = text("chain"),
                .command = text("command"),
                .image = text("image"),
                .kind = text("kind"),
                .inputs = list("input", ""),
                .outputs = list("output", ""),
                .nodes = list("nodes", " ,;")};
    if (entry.name.empty()) {
      throw table_.error(*table_.column("name"), "a task needs a name");
    }
    if (entry.command.empty() && entry.chain.empty()) {
      refuse_row_of_totals(table_, *table_.column("name"));
    }
    entry.input_size = number("input_size", [](const std::string& size) {
      return parse_quantity<Bytes>(parse_number<double>(size) ? size + "B" : size);
    });
    for (const TimeColumn& column : times_) {
      const std::optional<Duration> time = number(
          column.index, [&](const std::string& cell) { return parse_time(cell, column.unit); });
      if (time && column.node.empty()) {
        entry.time = time;
      } else if (time) {
        entry.time_on[column.node] = *time;
      }
    }
    return entry;
  }

  TableReader table_;
  std::vector<TimeColumn> times_;
  TaskTable read_;
};

}  // namespace

TaskTable read_task_table(std::string text, const std::string& source) {
  return TaskReader{std::move(text), source}.read();
}

}  // namespace gridq::batch
