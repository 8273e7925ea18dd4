#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include "base/strings.hpp"
#include "client/slurm/commands.hpp"
#include "client/slurm/job_variables.hpp"
#include "client/slurm/rows.hpp"
#include "client/slurm/streams.hpp"
#include "client/slurm/values.hpp"

namespace gridq::slurm_commands {
namespace {

constexpr auto scontrol_flags = std::to_array<Option>(
    {{"all", 'a'}, {"clusters:", 'M'}, {"details", 'd'}, {"oneliner", 'o'}, {"quiet", 'Q'}});

std::string stream_path(const Row& row, const std::string& pattern) {
  const std::map<char, std::string> values{{'A', label_of(row.job.id)},
                                           {'a', row.tasks_text()},
                                           {'j', row.raw_id()},
                                           {'u', row.job.user},
                                           {'x', slurm_name(row.job)}};
  const std::string name = fill_pattern(pattern, [&](char letter) {
    return values.contains(letter) ? std::optional{values.at(letter)} : std::nullopt;
  });
  return name.empty() ? "(null)"
                      : (std::filesystem::path{row.job.terms.requirements.folder} / name).string();
}

void print_job(const Row& row, bool on_one_line) {
  const JobInfo& job = row.job;
  const Needs& needs = job.terms.requirements.needs;
  const std::string output = note_of(job, "output");
  const std::string error = note_of(job, "error");
  const std::string node = row.record.resource.empty() ? "(null)" : row.record.resource;
  Words lines{
      fmt::format("JobId={}{} JobName={}", row.raw_id(),
                  job.is_array ? fmt::format(" ArrayJobId={} ArrayTaskId={}", label_of(job.id),
                                             row.tasks_text())
                               : "",
                  slurm_name(job)),
      fmt::format("UserId={} Nice={} QOS={}", job.user, -job.terms.priority, job.class_name),
      fmt::format("JobState={} Reason={} ExitCode={}", row.state().name, row.reason,
                  row.exit_text()),
      fmt::format("RunTime={} TimeLimit={}", elapsed_text(row.elapsed(), false),
                  elapsed_text(job.terms.time_limit, false)),
      fmt::format("SubmitTime={} StartTime={} EndTime={}", date_text(job.submitted, "Unknown"),
                  date_text(row.record.started, "Unknown"), date_text(row.record.ended, "Unknown")),
      fmt::format("Partition={} NodeList={} BatchHost={}", partition_of(job), node, node),
      fmt::format("NumNodes=1 NumCPUs={} MinMemoryNode={}", needs.cpus, memory_text(needs.memory)),
      "WorkDir=" + job.terms.requirements.folder,
      "StdErr=" + stream_path(row, error.empty() ? output : error),
      "StdOut=" + stream_path(row, output)};
  std::ranges::transform(lines, lines.begin(), printable);
  fmt::print("{}\n{}", fmt::join(lines, on_one_line ? " " : "\n   "), on_one_line ? "" : "\n");
}

void show(const std::string& what, const std::string& which, bool on_one_line) {
  if (what == "config") {
    fmt::print(
        "ClusterName             = {}\nMaxArraySize            = {}\nMinJobAge               = "
        "86400 sec\n"
        "SLURM_VERSION           = 22.05\n",
        cluster_name, raw_ids_per_job);
  } else if (what.starts_with("hostname")) {
    fmt::print("{}\n",
               fmt::join(comma_list(which.empty() ? variable("SLURM_JOB_NODELIST") : which), "\n"));
  } else if (what.starts_with("job")) {
    const auto client = GridChoice{}.connect_or_start();
    if (!which.empty()) {
      require_jobs(*client, which);
    }
    each_row(*client, which.empty() ? RowFilter{.states = {"PD", "R"}} : RowFilter{.ids = {which}},
             [&](const Row& row) { print_job(row, on_one_line); });
  } else {
    throw InputError("gridq's scontrol shows a job, the config and hostnames; see `gridq status`");
  }
}

void change(ChangeJobs::Action action, std::span<const std::string> lists) {
  const auto client = GridChoice{}.connect_or_start();
  ChangeJobs request{.action = action};
  for (const std::string& list : lists) {
    for (const std::string& id : list.ends_with(']') ? Words{list} : comma_list(list)) {
      for (const Selected& one : require_jobs(*client, id)) {
        request.picks.push_back({one.job.id, one.job.id, false, one.tasks});
      }
    }
  }
  if (client->ask<Done>(std::move(request)).count == 0 && action == ChangeJobs::Action::requeue) {
    throw InputError(
        "only a running job can be requeued; `gridq retry` runs one again that has ended");
  }
}

}  // namespace

int scontrol(const Words& words) {
  using Action = ChangeJobs::Action;
  const std::map<std::string, Action> actions{{"hold", Action::hold},
                                              {"uhold", Action::hold},
                                              {"release", Action::release},
                                              {"requeue", Action::requeue}};
  const Arguments flags{scontrol_flags, words};
  const Words& rest = flags.rest();
  const std::string verb = rest.size() < 2 ? "" : lower_case(rest[0]);
  if (verb == "show") {
    // It takes "job 7" and "jobid=7" alike.
    const std::vector<std::string_view> parts = split(rest[1], '=');
    const std::string attached{parts.size() > 1 ? parts.back() : ""};
    show(lower_case(parts.front()), rest.size() > 2 ? rest[2] : attached, flags.has("oneliner"));
  } else if (actions.contains(verb)) {
    change(actions.at(verb), std::span{rest}.subspan(1));
  } else {
    throw InputError(
        "gridq's scontrol can show, hold, release and requeue; `gridq edit` changes a job");
  }
  return 0;
}

}  // namespace gridq::slurm_commands
