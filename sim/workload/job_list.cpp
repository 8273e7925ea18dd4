#include "sim/workload/job_list.hpp"

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "base/strings.hpp"
#include "base/table_reader.hpp"
#include "base/units.hpp"
#include "messages/job.hpp"
#include "sim/workload/clock_text.hpp"
#include "sim/workload/job_ties.hpp"

namespace gridq::sim {
namespace {

using Words = std::vector<std::string>;

/// What a heading may end in, as in "run time (min)", and the unit that this stands for.
using HeadingUnits = std::vector<std::pair<std::string, std::string>>;

// clang-format off
const HeadingUnits time_units{
    {"s", "s"}, {"sec", "s"}, {"secs", "s"}, {"seconds", "s"}, {"ms", "ms"}, {"min", "min"},
    {"minutes", "min"}, {"h", "h"}, {"hours", "h"}, {"days", "d"}};
const HeadingUnits size_units{
    {"b", "B"}, {"bytes", "B"}, {"kb", "kB"}, {"mb", "MB"}, {"gb", "GB"}, {"kib", "KiB"},
    {"mib", "MiB"}, {"gib", "GiB"}};
const HeadingUnits work_units{
    {"mi", "MI"}, {"gi", "GI"}, {"flop", "flop"}, {"flops", "flop"}, {"mflop", "Mflop"},
    {"gflop", "Gflop"}};
// clang-format on

struct Field {
  Words spellings;
  HeadingUnits units;
};

// clang-format off
const std::vector<Field> job_fields{
    {{"arrival", "arrival_time", "arrives", "submit", "submit_time", "submitted", "submitted_at",
      "submission", "submission_time", "subtime"}, time_units},
    {{"id", "job_id", "jobid"}},
    {{"name", "job_name", "jobname"}},
    {{"class", "job_class"}},
    {{"deadline", "relative_deadline"}, time_units},
    {{"cpus", "cpu", "cores", "ncpus", "alloccpus", "procs", "processors", "threads", "res",
      "requested_number_of_resources"}},
    {{"memory", "mem"}, size_units},
    {{"gpus", "gpu"}},
    {{"work"}, work_units},
    {{"run_time", "runtime", "duration", "elapsed", "execution_time"}, time_units},
    {{"requested_time", "walltime", "time_limit", "timelimit"}, time_units},
    {{"input", "input_size"}, size_units},
    {{"output", "output_size"}, size_units},
    {{"user", "user_id", "user_name", "username", "owner"}},
    {{"tasks"}},
    {{"array"}},
    {{"after"}},
    {{"require", "requires", "tags"}},
    {{"no_pause"}}};
// clang-format on

Words with_unit(const std::string& heading, const std::string& unit) {
  return {fmt::format("{}_{}", heading, unit), fmt::format("{}_({})", heading, unit),
          fmt::format("{}({})", heading, unit), fmt::format("{}_[{}]", heading, unit)};
}

/// Each folded heading that is known, and the unit that it names, if any.
std::vector<std::pair<std::string, std::string>> headings_of(const Field& field) {
  std::vector<std::pair<std::string, std::string>> headings;
  for (const std::string& spelling : field.spellings) {
    headings.emplace_back(spelling, "");
    for (const auto& [ending, unit] : field.units) {
      for (std::string& heading : with_unit(spelling, ending)) {
        headings.emplace_back(std::move(heading), unit);
      }
    }
  }
  return headings;
}

std::vector<TableReader::Column> job_columns() {
  std::vector<TableReader::Column> columns;
  for (const Field& field : job_fields) {
    columns.push_back({.required = columns.empty()});
    for (auto& [heading, unit] : headings_of(field)) {
      columns.back().spellings.push_back(std::move(heading));
    }
  }
  return columns;
}

class JobListReader {
 public:
  JobListReader(std::string text, const std::string& source, const Classes& classes)
      : table_(std::move(text), source, job_columns()), classes_(classes) {
    for (const Field& field : job_fields) {
      find_column(field);
    }
    if (!columns_.contains("work") && !columns_.contains("run_time")) {
      throw InputError(table_.origin(), R"(the header needs a column "run_time" or "work")");
    }
  }

  Trace read() {
    Trace trace;
    Duration earliest = forever;
    const bool is_tied = columns_.contains("array") || columns_.contains("after");
    std::vector<JobTies> ties;
    while (table_.next()) {
      const std::optional<Duration> submitted = arrival();
      const std::optional<Work> work = amount<Work>("work", "");
      const std::optional<Duration> run_time = duration("run_time");
      earliest = std::min(earliest, submitted.value_or(forever));
      if (!submitted) {
        ++trace.skipped["no submit time"];
      } else if (!work && !run_time) {
        ++trace.skipped["no run time"];
      } else if (count("cpus") == 0U) {
        ++trace.skipped["no processors"];
      } else {
        trace.records.push_back(record(*submitted, work, run_time));
        if (is_tied) {
          ties.push_back({table_.origin(), std::string{text("array")}, words("after")});
        }
      }
    }
    if (is_tied) {
      tie_jobs(trace, ties);
    }
    // Nobody means a first job that arrives after 30 years: these are dates.
    constexpr Duration first_date{946'684'800};
    trace.finish(dated_ || earliest >= first_date ? earliest : Duration{}, table_.origin().source);
    return trace;
  }

 private:
  struct Column {
    std::size_t place = 0;
    /// Of a bare number, where the heading gives one.
    std::string unit;
  };

  void find_column(const Field& field) {
    const std::string& name = field.spellings.front();
    const std::optional<std::size_t> place = table_.column(name);
    if (!place) {
      return;
    }
    const std::string written = fold_heading(table_.headings()[*place]);
    for (const auto& [heading, unit] : headings_of(field)) {
      if (heading == written) {
        columns_[name] = {*place, unit};
      }
    }
  }

  Trace::Record record(Duration submitted, std::optional<Work> work,
                       std::optional<Duration> run_time) const {
    Trace::Record record{
        .id = std::string{text("id")},
        .name = std::string{text("name")},
        .submitted = submitted,
        .requested_time = duration("requested_time"),
        .needs = {count("cpus").value_or(1), amount<Bytes>("memory", "").value_or(Bytes{}),
                  count("gpus").value_or(0)},
        .deadline = duration("deadline"),
        .input = amount<Bytes>("input", "B"),
        .output = amount<Bytes>("output", "B"),
        .user = std::string{text("user")},
        .require = words("require"),
        .no_pause = is_yes("no_pause"),
        .tasks = count("tasks").value_or(0)};
    if (record.tasks > most_tasks) {
      throw table_.error(columns_.at("tasks").place,
                         fmt::format("an array can have {} tasks", most_tasks));
    }
    if (work) {
      record.length = *work;
    } else {
      record.length = *run_time;
    }
    if (record.requested_time == forever || record.requested_time == Duration{}) {
      record.requested_time.reset();
    }
    if (run_time == forever) {
      throw table_.error(columns_.at("run_time").place, "a job must end; give its run time");
    }
    if (!text("class").empty()) {
      record.job_class = blaming("class", [&] { return classes_.named(text("class")); });
    }
    return record;
  }

  std::string_view text(std::string_view name) const {
    const auto column = columns_.find(name);
    return column == columns_.end() ? std::string_view{} : table_.cell(column->second.place);
  }

  /// Between blanks, commas or semicolons.
  Words words(std::string_view name) const {
    std::string list{absent(name) ? "" : text(name)};
    std::ranges::replace_if(
        list, [](char letter) { return letter == ',' || letter == ';'; }, ' ');
    Words words;
    for (const std::string_view word : split(list, ' ')) {
      if (!word.empty()) {
        // A spreadsheet would take @NAME for a formula, so it may be guarded.
        words.emplace_back(word.substr(word.starts_with("'@") ? 1 : 0));
      }
    }
    return words;
  }

  bool is_yes(std::string_view name) const {
    const std::string word = absent(name) ? "no" : fold_heading(text(name));
    const bool yes = word == "yes" || word == "true" || word == "1";
    if (!yes && word != "no" && word != "false" && word != "0") {
      throw table_.error(columns_.find(name)->second.place,
                         fmt::format(R"("{}" is neither yes nor no)", printable(text(name))));
    }
    return yes;
  }

  bool absent(std::string_view name) const {
    const std::string_view cell = text(name);
    return cell.empty() || cell == "-" || cell == "NA" || cell == "N/A" ||
           parse_number<double>(cell) == -1;
  }

  template <class Read>
  auto blaming(std::string_view name, Read read) const -> decltype(read()) {
    try {
      return read();
    } catch (const InputError& error) {
      throw table_.error(columns_.find(name)->second.place, error.what());
    }
  }

  template <class Q>
  std::optional<Q> amount(std::string_view name, std::string_view bare_unit) const {
    if (absent(name)) {
      return std::nullopt;
    }
    const auto& [place, unit] = columns_.find(name)->second;
    std::string written = table_.decimal(place);
    if (const std::optional<double> bare = parse_number<double>(written)) {
      if (*bare == 0) {
        return Q{};
      }
      written += unit.empty() ? bare_unit : unit;
    }
    return blaming(name, [&] { return parse_quantity<Q>(written); });
  }

  std::optional<Duration> duration(std::string_view name) const {
    static const Words endless{"none", "never", "forever", "unlimited", "inf"};
    if (std::ranges::count(endless, fold_heading(text(name))) > 0) {
      return forever;
    }
    const std::optional<Duration> clock = parse_clock(text(name));
    return clock ? clock : amount<Duration>(name, "s");
  }

  std::optional<Duration> arrival() {
    if (absent("arrival")) {
      return std::nullopt;
    }
    const std::string_view cell = text("arrival");
    const std::size_t place = columns_.at("arrival").place;
    const std::optional<Duration> date = parse_date(cell);
    if (std::exchange(any_arrival_, true) && dated_ != date.has_value()) {
      throw table_.error(
          place, fmt::format(R"("{}" is not written like the arrivals above it)", printable(cell)));
    }
    dated_ = date.has_value();
    if (!dated_ &&
        (cell.find('/') != std::string_view::npos || std::ranges::count(cell, '.') > 1)) {
      throw table_.error(place, fmt::format(R"(write "{}" year first, like 2026-03-31 14:05:00)",
                                            printable(cell)));
    }
    const std::optional<Duration> time = dated_ ? date : duration("arrival");
    return time == forever ? std::nullopt : time;
  }

  std::optional<std::uint32_t> count(std::string_view name) const {
    if (absent(name)) {
      return std::nullopt;
    }
    const std::size_t place = columns_.find(name)->second.place;
    const double number = parse_number<double>(table_.decimal(place)).value_or(-1);
    if (const bool whole = number >= 0 && number <= 1e9 && number == std::floor(number); !whole) {
      throw table_.error(
          place, fmt::format(R"("{}" is not a whole number from 0 to 1e9)", printable(text(name))));
    }
    return static_cast<std::uint32_t>(number);
  }

  TableReader table_;
  const Classes& classes_;
  std::map<std::string, Column, std::less<>> columns_;
  bool any_arrival_ = false;
  bool dated_ = false;
};

}  // namespace

Trace parse_job_list(std::string text, const std::string& source, const Classes& classes) {
  return JobListReader{std::move(text), source, classes}.read();
}

}  // namespace gridq::sim
