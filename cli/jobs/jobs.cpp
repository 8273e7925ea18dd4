#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include "base/text_table.hpp"
#include "base/units.hpp"
#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/forecasts.hpp"
#include "client/job_search.hpp"
#include "client/outcomes.hpp"

namespace gridq::cli {
namespace {

constexpr std::uint64_t jobs_per_page = 100;

struct JobsOptions {
  Selection selection;
  JobFilter filter;
  bool tasks = false;
  bool json = false;
};

/// A task a line, as they come, so that a million need no memory.
void print_json(Client& client, const std::vector<Selected>& selected, const JobFilter& filter) {
  std::string_view separator = "\n";
  fmt::print("[");
  for (const Selected& one : selected) {
    client.each_record(filter.tasks_of(one), [&](const TaskRecord& record) {
      for (std::uint64_t task = record.tasks.first; task <= record.tasks.last; ++task) {
        fmt::print("{}{}", std::exchange(separator, ",\n"),
                   task_json(one, record, static_cast<std::uint32_t>(task)).dump());
      }
      return true;
    });
  }
  fmt::print("\n]\n");
}

std::string cost_remark(double cost) { return cost > 0 ? ", cost " + money_text(cost) : ""; }

std::vector<std::string> row_of(const JobInfo& job, TaskRange tasks) {
  const std::tm submitted = fmt::localtime(static_cast<std::time_t>(job.submitted));
  return {label_of(job, tasks), job.user, job.terms.name, job.class_name,
          fmt::format("{:%m-%d %H:%M}", submitted)};
}

std::vector<std::string> row_of(const JobInfo& job, const TaskRecord& record,
                                const std::string& risk) {
  const std::string ending = record.paused ? describe_pause(record) : describe_ending(record);
  const bool is_open = !is_final(record.state);
  const std::string warning = is_open ? risk : "";
  std::vector<std::string> row = row_of(job, record.tasks);
  row.insert(
      row.end(),
      {record.resource, record.usage.wall > Duration{} ? gridq::to_text(record.usage.wall) : "",
       is_open ? end_text(job.forecast) : "",
       fmt::format("{}{}{}{}{}", to_text(record.state), record.late ? " late" : warning,
                   ending.empty() ? "" : ": ", ending,
                   record.state == TaskState::waiting ? describe_stay(job, record.tasks) : "") +
           cost_remark(record.tries.cost)});
  return row;
}

void print_table(Client& client, const std::vector<Selected>& selected, const JobFilter& filter,
                 bool each_task) {
  TextTable table{
      {"id", "user", "name", "class", "submitted", "resource", ">ran", "ends", "state"}};
  for (const Selected& one : selected) {
    const EndForecast& forecast = one.job.forecast;
    const std::string risk = forecast.at_risk ? fmt::format(", {}", risk_text(forecast)) : "";
    if (one.job.is_array && one.tasks == all_tasks && !each_task) {
      std::vector<std::string> row = row_of(one.job, all_tasks);
      row.insert(row.end(), {"", "", end_text(forecast),
                             describe(one.job.counts) + describe_stay(one.job, all_tasks) + risk +
                                 cost_remark(one.job.cost)});
      table.add(std::move(row));
      continue;
    }
    client.each_record(filter.tasks_of(one), [&](const TaskRecord& record) {
      table.add(row_of(one.job, record, risk));
      return true;
    });
  }
  fmt::print("{}", table.text());
}

ExitCode list_jobs(const JobsOptions& options) {
  const auto client = options.selection.grid.connect();
  JobFilter filter = options.filter;
  if (filter.limit == 0 && (filter.page > 1 || (filter.is_set() && !options.json))) {
    filter.limit = jobs_per_page;
  }
  const Matches matches = filter.is_set() ? search_jobs(*client, options.selection, filter)
                                          : Matches{options.selection.resolve(*client)};
  options.json ? print_json(*client, matches.jobs, filter)
               : print_table(*client, matches.jobs, filter, options.tasks);
  if (filter.limit > 0 && matches.count > filter.page * filter.limit) {
    std::fflush(stdout);
    fmt::print(stderr, "These are {} of {} jobs; --page {} has older ones.\n", matches.jobs.size(),
               matches.count, filter.page + 1);
  }
  return ExitCode::success;
}

}  // namespace

Action declare_jobs(Flags& flags) {
  constexpr std::uint64_t billion = 1'000'000'000;
  auto options = std::make_shared<JobsOptions>();
  Search& search = options->filter.search;
  options->selection.forecasts = true;
  declare(flags, options->selection, "all");
  flags.option("--state", "S,...",
               "With a task that is waiting, running, completed, failed, cancelled, expired, open, "
               "paused, held, late, at-risk or stuck",
               [&search](const std::string& text) { search.states |= parse_states(text); });
  flags.option("--user", "NAME", search.user, "Of this user");
  flags.option("--name", "NAME", search.name, "With this name, or a pattern such as 'train*'");
  flags.option("--resource", "NAME", search.resource, "With a task that went to this resource");
  flags.option("--since", "TIME", "Submitted since then: 2h (ago), 14:00 or 2025-03-01",
               [&search](const std::string& text) { search.since = parse_past_time(text); });
  flags.option("--until", "TIME", "Submitted before then",
               [&search](const std::string& text) { search.until = parse_past_time(text); });
  flags.integer<std::uint64_t>("--limit", options->filter.limit, 1, billion,
                               "Jobs on a page (100 in a filtered table, else all)");
  flags.integer<std::uint64_t>("--page", options->filter.page, 1, billion,
                               "The first has the newest (1)");
  flags.flag("--tasks", options->tasks, "A row for each task of an array");
  flags.flag("--json", options->json, "Print an array with an object for each task");
  return [options] { return list_jobs(*options); };
}

}  // namespace gridq::cli
