#include "sim/workload/job_columns.hpp"

#include <fmt/core.h>

#include <set>

namespace gridq::sim {
namespace {

using Headings = std::vector<std::string>;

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
  Headings spellings;
  HeadingUnits units;
  /// Other tools print several of these side by side. The first counts, if no spelling is there.
  Headings stand_ins;
};

// clang-format off
const std::vector<Field> job_fields{
    {{"arrival", "arrival_time", "arrives", "submit", "submit_time", "submitted", "submitted_at",
      "submission", "submission_time", "subtime", "submittime"}, time_units},
    {{"id", "job_id", "jobid"}, {}, {"jobidraw", "job_number"}},
    {{"name", "job_name", "jobname"}},
    {{"class", "job_class"}},
    {{"deadline", "relative_deadline"}, time_units},
    {{"cpus", "cpu", "cores", "ncpus", "procs", "processors", "threads", "res",
      "requested_number_of_resources"}, {},
     {"alloccpus", "reqcpus", "number_of_allocated_processors", "requested_number_of_processors",
      "nprocs", "num_cpus", "num_cores", "cpu_count", "slots"}},
    {{"memory", "mem"}, size_units},
    {{"gpus", "gpu"}},
    {{"work"}, work_units},
    {{"run_time", "runtime", "duration", "elapsed", "execution_time"}, time_units, {"elapsedraw"}},
    {{"start"}, {}, {"start_time", "starting_time"}},
    {{"end"}, {}, {"end_time", "finish_time"}},
    {{"requested_time", "walltime", "time_limit", "timelimit"}, time_units, {"timelimitraw"}},
    {{"input", "input_size"}, size_units},
    {{"output", "output_size"}, size_units},
    {{"user", "user_id", "user_name", "username", "owner"}, {}, {"uid"}},
    {{"tasks"}},
    {{"array"}},
    {{"after"}},
    {{"after_each"}},
    {{"after_any"}},
    {{"restartable"}},
    {{"peak_memory"}},
    {{"require", "requires", "tags"}},
    {{"priority"}},
    {{"max_running"}},
    {{"no_pause"}},
    {{"budget"}}};
// clang-format on

Headings with_unit(const std::string& heading, const std::string& unit) {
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

std::optional<JobColumn> find_column(const TableReader& table, const Field& field) {
  if (const std::optional<std::size_t> place = table.column(field.spellings.front())) {
    const std::string written = fold_heading(table.headings()[*place]);
    for (const auto& [heading, unit] : headings_of(field)) {
      if (heading == written) {
        return JobColumn{*place, unit};
      }
    }
  }
  for (const std::string& heading : field.stand_ins) {
    if (const std::optional<std::size_t> place = table.column(heading)) {
      return JobColumn{*place, heading == "timelimitraw" ? "min" : ""};
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<TableReader::Column> known_job_columns() {
  std::vector<TableReader::Column> columns;
  for (const Field& field : job_fields) {
    columns.push_back({.required = columns.empty()});
    for (auto& [heading, unit] : headings_of(field)) {
      columns.back().spellings.push_back(std::move(heading));
    }
  }
  return columns;
}

JobColumns find_job_columns(const TableReader& table) {
  JobColumns columns;
  for (const Field& field : job_fields) {
    if (std::optional<JobColumn> column = find_column(table, field)) {
      columns[field.spellings.front()] = std::move(*column);
    }
  }
  if (columns.contains("work") || columns.contains("run_time") || !columns.contains("start") ||
      !columns.contains("end")) {
    columns.erase("start");
    columns.erase("end");
  }
  return columns;
}

std::vector<std::string> unused_headings(const TableReader& table, const JobColumns& columns) {
  std::set<std::size_t> used;
  for (const auto& [name, column] : columns) {
    used.insert(column.place);
  }
  std::vector<std::string> unused;
  for (std::size_t place = 0; place < table.headings().size(); ++place) {
    if (!used.contains(place) && !table.headings()[place].empty()) {
      unused.push_back(table.headings()[place]);
    }
  }
  return unused;
}

}  // namespace gridq::sim
