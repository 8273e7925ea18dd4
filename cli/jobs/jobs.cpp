#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include "base/text_table.hpp"
#include "base/units.hpp"
#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/outcomes.hpp"

namespace gridq::cli {
namespace {

struct JobsOptions {
  Selection selection;
  bool tasks = false;
  bool json = false;
};

/// A task a line, as they come, so that a million need no memory.
void print_json(Client& client, const std::vector<Selected>& selected) {
  std::string_view separator = "\n";
  fmt::print("[");
  for (const Selected& one : selected) {
    client.each_record({one.target()}, [&](const TaskRecord& record) {
      for (std::uint64_t task = record.tasks.first; task <= record.tasks.last; ++task) {
        fmt::print("{}{}", std::exchange(separator, ",\n"),
                   to_json(one.job, record, static_cast<std::uint32_t>(task)).dump());
      }
      return true;
    });
  }
  fmt::print("\n]\n");
}

std::vector<std::string> row_of(const JobInfo& job, TaskRange tasks) {
  const std::tm submitted = fmt::localtime(static_cast<std::time_t>(job.submitted));
  return {label_of(job, tasks), job.user, job.terms.name, job.class_name,
          fmt::format("{:%m-%d %H:%M}", submitted)};
}

void print_table(Client& client, const std::vector<Selected>& selected, bool each_task) {
  TextTable table{{"id", "user", "name", "class", "submitted", "resource", ">ran", "state"}};
  for (const Selected& one : selected) {
    if (one.job.is_array && one.tasks == all_tasks && !each_task) {
      std::vector<std::string> row = row_of(one.job, all_tasks);
      row.insert(row.end(), {"", "", describe(one.job.counts) + describe_stay(one.job, all_tasks)});
      table.add(std::move(row));
      continue;
    }
    client.each_record({one.target()}, [&](const TaskRecord& record) {
      const std::string ending = record.paused ? describe_pause(record) : describe_ending(record);
      std::vector<std::string> row = row_of(one.job, record.tasks);
      row.insert(
          row.end(),
          {record.resource, record.usage.wall > Duration{} ? gridq::to_text(record.usage.wall) : "",
           fmt::format("{}{}{}{}", to_text(record.state), record.late ? " late" : "",
                       ending.empty() ? "" : ": ", ending) +
               (record.state == TaskState::waiting ? describe_stay(one.job, record.tasks) : "")});
      table.add(std::move(row));
      return true;
    });
  }
  fmt::print("{}", table.text());
}

}  // namespace

Action declare_jobs(Flags& flags) {
  auto options = std::make_shared<JobsOptions>();
  declare(flags, options->selection, "all");
  flags.flag("--tasks", options->tasks, "A row for each task of an array");
  flags.flag("--json", options->json, "Print an array with an object for each task");
  return [options] {
    const auto client = options->selection.grid.connect();
    const std::vector<Selected> selected = options->selection.resolve(*client);
    options->json ? print_json(*client, selected) : print_table(*client, selected, options->tasks);
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
