#include "history/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"
#include "base/table_reader.hpp"
#include "base/units.hpp"
#include "history/classify/encoding.hpp"
#include "history/prediction/run_times.hpp"

namespace gridq {
namespace {

// clang-format off
/// The first ten are the fields of Velayutham and Chandrasekaran, whose own headings are read too.
const std::vector<TableReader::Column> history_columns{
    {{"name", "job_name", "jobname"}, true},
    {{"type", "job_type", "jobtype"}},
    {{"mean_cpu", "averagecpuutilization", "average_cpu_utilization"}},
    {{"mean_memory", "averagememoryutilization", "average_memory_utilization"}},
    {{"input_size", "sizeofinputfile", "size_of_input_file"}},
    {{"run_time", "runtime", "totaljobexecutiontime", "total_job_execution_time"}, true},
    {{"node_memory", "memory"}},
    {{"node_processors", "processors", "numberofprocessors", "number_of_processors"}},
    {{"node_cores", "cores", "numberofcores", "number_of_cores"}},
    {{"resource", "node", "nodenumber", "node_number"}, true},
    {{"id"}}, {{"class"}}, {{"state"}}, {{"submitted"}}, {{"deadline"}}, {{"blocked"}},
    {{"response"}}, {{"core_share"}}, {{"peak_memory"}}, {{"sent_size"}}, {{"output_size"}},
    {{"cpus"}}, {{"requested_memory"}}, {{"gpus"}}, {{"tags"}}, {{"placement"}}, {{"loads"}},
    {{"user"}}, {{"time_limit"}}, {{"after"}}, {{"no_pause"}}, {{"cost"}}, {{"budget"}}};
// clang-format on

/// Whether it is a formula behind at least one apostrophe.
bool looks_guarded(std::string_view text) {
  const std::size_t start = text.find_first_not_of('\'');
  return start > 0 && start != std::string_view::npos &&
         text.find_first_of("=+-@\t\r", start) == start;
}

/// Text that already looks guarded gets one more apostrophe, so that reading can take one off.
std::string text_cell(std::string_view text) {
  return csv_cell((looks_guarded(text) ? "'" : "") + valid_utf8(text));
}

std::string loads_cell(const std::vector<NodeLoad>& loads) {
  std::string text;
  for (const auto& [resource, load] : loads) {
    text += fmt::format("{}{}={:.6g}", text.empty() ? "" : " ", resource, load);
  }
  return text_cell(text);
}

class HistoryReader {
 public:
  HistoryReader(std::string text, const std::string& source)
      : table_(std::move(text), source, history_columns) {
    for (const TableReader::Column& known : history_columns) {
      if (const std::optional<std::size_t> place = table_.column(known.spellings.front())) {
        places_[known.spellings.front()] = *place;
      }
    }
  }

  std::vector<HistoryRecord> read() {
    std::vector<HistoryRecord> records;
    while (table_.next()) {
      if (records.size() == most_history_rows) {
        throw InputError(table_.origin(),
                         fmt::format("a history can have {} rows; split it", most_history_rows));
      }
      records.push_back(record());
    }
    return records;
  }

 private:
  HistoryRecord record() const {
    for (const std::string_view needed : {"name", "run_time", "resource"}) {
      if (cell(needed).empty()) {
        throw error(needed, "it is empty; every job needs one");
      }
    }
    const auto node_memory = quantity<Bytes>("node_memory", "B");
    return {
        .task = task(),
        .name = text("name"),
        .type = text("type"),
        .class_name = text("class"),
        .needs = {std::max(count("cpus"), 1U), quantity<Bytes>("requested_memory", "B"),
                  count("gpus")},
        .tags = words("tags"),
        .data_size = quantity<Bytes>("input_size", "B"),
        .sent_size = quantity<Bytes>("sent_size", "B"),
        .output_size = quantity<Bytes>("output_size", "B"),
        .submitted = number("submitted"),
        .deadline = cell("deadline").empty() ? forever : quantity<Duration>("deadline", "s"),
        .blocked = quantity<Duration>("blocked", "s"),
        .response = quantity<Duration>("response", "s"),
        .state = state(),
        .usage = usage(node_memory),
        .resource = text("resource"),
        .node_memory = node_memory,
        .node_processors = count("node_processors"),
        .node_cores = count("node_cores"),
        .placement =
            places_.contains("placement") ? text("placement") : std::string{classify::teacher},
        .loads = loads(),
        .user = text("user"),
        .time_limit = cell("time_limit").empty() ? forever : quantity<Duration>("time_limit", "s"),
        .after = after(),
        .no_pause = count("no_pause") > 0,
        .cost = number("cost"),
        .budget = cell("budget").empty() ? no_budget : number("budget")};
  }

  Usage usage(Bytes node_memory) const {
    const auto wall = quantity<Duration>("run_time", "s");
    return {.wall = wall,
            .cpu = wall * (number("mean_cpu") / (is_percent("mean_cpu") ? 100 : 1)),
            .peak_memory = quantity<Bytes>("peak_memory", "B"),
            .mean_memory =
                is_percent("mean_memory")
                    ? Bytes{static_cast<std::uint64_t>(node_memory.real() *
                                                       std::min(number("mean_memory") / 100, 1.0))}
                    : quantity<Bytes>("mean_memory", "B"),
            .service = wall * std::min(number("core_share"), 1.0)};
  }

  /// The paper's two utilisations are what `top` shows.
  bool is_percent(std::string_view name) const {
    const auto place = places_.find(name);
    return place != places_.end() &&
           (cell(name).ends_with('%') ||
            fold_heading(table_.headings()[place->second]).ends_with("utilization"));
  }

  TaskId task() const {
    if (cell("id").empty()) {
      return {};
    }
    const std::vector<std::string_view> parts = split(cell("id"), '.');
    const auto job = parse_number<std::uint64_t>(parts.front());
    const auto task = parts.size() == 2 ? parse_number<std::uint32_t>(parts.back()) : 0U;
    if (!job || !task || parts.size() > 2) {
      throw bad("id", "an id like 7 or 7.3");
    }
    return {JobId{*job}, *task};
  }

  std::vector<JobId> after() const {
    std::vector<JobId> jobs;
    for (const std::string& word : words("after")) {
      const auto job = parse_number<std::uint64_t>(word);
      if (!job) {
        throw bad("after", "a list of ids like 7 9");
      }
      jobs.push_back(JobId{*job});
    }
    return jobs;
  }

  TaskState state() const {
    const std::string word = fold_heading(cell("state"));
    if (!word.empty() && word != "completed" && word != "failed") {
      throw bad("state", R"("completed" or "failed")");
    }
    return word == "failed" ? TaskState::failed : TaskState::completed;
  }

  std::vector<NodeLoad> loads() const {
    std::vector<NodeLoad> loads;
    for (const std::string_view word : words("loads")) {
      const std::size_t sign = word.rfind('=');
      const double load = parse_number<double>(word.substr(sign + 1)).value_or(-1);
      if (sign == std::string_view::npos || !is_amount(load)) {
        throw bad("loads", "a list like gr1=0.5 gr2=1.25");
      }
      loads.push_back({std::string{word.substr(0, sign)}, load});
    }
    return loads;
  }

  std::string_view cell(std::string_view name) const {
    const auto place = places_.find(name);
    return place == places_.end() ? std::string_view{} : table_.cell(place->second);
  }

  std::string text(std::string_view name) const {
    return std::string{cell(name).substr(looks_guarded(cell(name)) ? 1 : 0)};
  }

  std::vector<std::string> words(std::string_view name) const {
    std::vector<std::string> words;
    const std::string list = text(name);
    for (const std::string_view word : split(list, ' ')) {
      if (!word.empty()) {
        words.emplace_back(word);
      }
    }
    return words;
  }

  static bool is_amount(double number) { return number >= 0 && number < 1e18; }

  /// An empty cell is 0, here and below.
  double number(std::string_view name) const {
    if (cell(name).empty()) {
      return 0;
    }
    std::string written = table_.decimal(places_.find(name)->second);
    if (written.ends_with('%')) {
      written.pop_back();
    }
    const double number = parse_number<double>(trim(written)).value_or(-1);
    if (!is_amount(number)) {
      throw bad(name, "a number from 0 to 1e18");
    }
    return number;
  }

  std::uint32_t count(std::string_view name) const {
    const double value = number(name);
    if (value > 1e9 || value != std::floor(value)) {
      throw bad(name, "a whole number from 0 to 1e9");
    }
    return static_cast<std::uint32_t>(value);
  }

  template <class Q>
  Q quantity(std::string_view name, std::string_view bare_unit) const {
    if (cell(name).empty()) {
      return {};
    }
    std::string written = table_.decimal(places_.find(name)->second);
    written += parse_number<double>(written) ? bare_unit : "";
    Q amount;
    try {
      amount = parse_quantity<Q>(written);
    } catch (const InputError& problem) {
      throw error(name, problem.what());
    }
    if (!is_amount(amount.real())) {
      throw bad(name, fmt::format("an amount under 1e18{}", bare_unit));
    }
    return amount;
  }

  InputError error(std::string_view name, std::string_view problem) const {
    return table_.error(places_.find(name)->second, problem);
  }

  InputError bad(std::string_view name, std::string_view wanted) const {
    return error(name,
                 fmt::format(R"("{}" is not {})", printable(cell(name).substr(0, 60)), wanted));
  }

  TableReader table_;
  std::map<std::string, std::size_t, std::less<>> places_;
};

}  // namespace

std::string history_id(const HistoryRecord& record) {
  const auto job = static_cast<std::uint64_t>(record.task.job);
  if (record.task.task > 0) {
    return fmt::format("{}.{}", job, record.task.task);
  }
  return job > 0 ? std::to_string(job) : "";
}

std::string ids_text(const std::vector<JobId>& jobs) {
  std::string text;
  for (const JobId job : jobs) {
    text += (text.empty() ? "" : " ") + std::to_string(static_cast<std::uint64_t>(job));
  }
  return text;
}

double mean_cpu(const Usage& usage) { return usage.wall > Duration{} ? usage.cpu / usage.wall : 0; }

double core_share(const Usage& usage) {
  return usage.wall > Duration{} ? prediction::service_in(usage) / usage.wall : 1;
}

std::string history_header() {
  std::string header;
  for (const TableReader::Column& column : history_columns) {
    header += column.spellings.front() + (&column == &history_columns.back() ? '\n' : ',');
  }
  return header;
}

std::string history_row(const HistoryRecord& record) {
  const Usage& usage = record.usage;
  return fmt::format("{},{},{:.4f},{},{},{:.6f},{},{},{},{},", text_cell(record.name),
                     text_cell(record.type), mean_cpu(usage), usage.mean_memory.value(),
                     record.data_size.value(), usage.wall.value(), record.node_memory.value(),
                     record.node_processors, record.node_cores, text_cell(record.resource)) +
         fmt::format(
             "{},{},{},{:.6f},{},{:.6f},{:.6f},", history_id(record), text_cell(record.class_name),
             record.state == TaskState::completed ? "completed" : "failed", record.submitted,
             record.deadline < forever ? fmt::format("{:.6f}", record.deadline.value()) : "",
             record.blocked.value(), record.response.value()) +
         fmt::format("{:.6f},{},{},{},{},{},{},{},{},{},", core_share(usage),
                     usage.peak_memory.value(), record.sent_size.value(),
                     record.output_size.value(), record.needs.cpus, record.needs.memory.value(),
                     record.needs.gpus, text_cell(fmt::to_string(fmt::join(record.tags, " "))),
                     text_cell(record.placement), loads_cell(record.loads)) +
         fmt::format(
             "{},{},{},{:d},{},{}\n", text_cell(record.user),
             record.time_limit < forever ? fmt::format("{:.6f}", record.time_limit.value()) : "",
             ids_text(record.after), record.no_pause, record.cost,
             record.budget < no_budget ? fmt::to_string(record.budget) : "");
}

std::vector<HistoryRecord> parse_history(std::string text, const std::string& source) {
  return HistoryReader{std::move(text), source}.read();
}

}  // namespace gridq
