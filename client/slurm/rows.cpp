#include "client/slurm/rows.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "base/strings.hpp"
#include "broker/task_set.hpp"
#include "client/arrays.hpp"
#include "client/job_search.hpp"
#include "client/slurm/partitions.hpp"
#include "client/slurm/values.hpp"
#include "live/system/machine.hpp"

namespace gridq::slurm_commands {
namespace {

std::vector<JobInfo> job_with_id(Client& client, JobId id) {
  return client.ask<Found>(Find{id, id, false, true}).jobs;
}

bool passes(const Words& wanted, std::string_view value) {
  return wanted.empty() || std::ranges::count(wanted, value) > 0;
}

bool has_state(const Words& states, SlurmState state) {
  return states.empty() || std::ranges::any_of(states, [&](const std::string& given) {
           const std::string word = lower_case(given);
           return word == "all" || word == lower_case(state.name) || word == lower_case(state.code);
         });
}

bool wants_only_open(const RowFilter& filter) {
  const auto is_open = [](const std::string& word) {
    return lower_case(word) != "all" &&
           (has_state({word}, {"PENDING", "PD"}) || has_state({word}, {"RUNNING", "R"}));
  };
  return !filter.states.empty() && std::ranges::all_of(filter.states, is_open);
}

std::vector<Selected> jobs_passing(Client& client, const RowFilter& filter) {
  std::vector<Selected> jobs;
  for (const std::string& id : filter.ids) {
    std::ranges::move(find_jobs(client, id), std::back_inserter(jobs));
  }
  for (JobInfo& job : filter.ids.empty() ? jobs_of(client, filter.users, wants_only_open(filter))
                                         : std::vector<JobInfo>{}) {
    jobs.push_back({std::move(job)});
  }
  std::erase_if(jobs, [&](const Selected& one) {
    const JobInfo& job = one.job;
    return !passes(filter.users, job.user) || !passes(filter.names, slurm_name(job)) ||
           !passes(filter.partitions, partition_of(job)) || job.submitted > filter.until ||
           (job.counts.ended() == job.counts.total() &&
            std::max(job.ended, job.submitted) < filter.since);
  });
  const auto key = [](const Selected& one) { return std::pair{one.job.id, one.tasks}; };
  std::ranges::sort(jobs, {}, key);
  const auto twice = std::ranges::unique(jobs, {}, key);
  jobs.erase(twice.begin(), twice.end());
  return jobs;
}

std::string_view reason_to_wait(Client& client, const JobInfo& job) {
  const JobTerms& terms = job.terms;
  const auto is_open = [&](JobId other) {
    return std::ranges::any_of(job_with_id(client, other), [](const JobInfo& found) {
      return found.counts.ended() < found.counts.total();
    });
  };
  if (!terms.held.empty()) {
    return "JobHeldUser";
  }
  if (job.submitted + terms.not_before.value() > live::wall_clock()) {
    return "BeginTime";
  }
  for (const auto* const earlier : {&terms.after, &terms.after_any, &terms.after_each}) {
    if (std::ranges::any_of(*earlier, is_open)) {
      return "Dependency";
    }
  }
  return terms.max_running > 0 && job.counts.running >= terms.max_running ? "JobArrayTaskLimit"
                                                                          : "Resources";
}

void each_row_of(Client& client, const Selected& one, const RowFilter& filter,
                 const std::function<void(const Row&)>& visit) {
  const TaskRecord none{.job = one.job.id};
  Row waiting{
      one.job, none, {}, one.job.counts.waiting > 0 ? reason_to_wait(client, one.job) : "None"};
  const auto offer = [&](const Row& row) {
    if (has_state(filter.states, row.state()) && passes(filter.nodes, row.record.resource)) {
      visit(row);
    }
  };
  client.each_record({one.target()}, [&](const TaskRecord& record) {
    const bool waits = record.state == TaskState::waiting;
    if (waits && !filter.splits_waiting) {
      const bool goes_on =
          !waiting.tasks.empty() && waiting.tasks.back().last + 1 == record.tasks.first;
      (goes_on ? waiting.tasks.back() : waiting.tasks.emplace_back(record.tasks)).last =
          record.tasks.last;
      return true;
    }
    for (std::uint64_t task = record.tasks.first; task <= record.tasks.last; ++task) {
      const auto number = static_cast<std::uint32_t>(task);
      offer({one.job, waits ? none : record, {{number, number}}, waits ? waiting.reason : "None"});
    }
    return true;
  });
  if (!waiting.tasks.empty()) {
    offer(waiting);
  }
}

}  // namespace

std::vector<Selected> find_jobs(Client& client, std::string_view id) {
  const std::vector<std::string_view> parts = split(id.substr(0, id.find('.')), '_');
  const auto number = parse_number<std::int64_t>(parts.front());
  if (number.value_or(0) <= 0 || parts.size() > 2) {
    throw InputError(fmt::format("Invalid job id {}", printable(id)));
  }
  std::vector<TaskRange> tasks{all_tasks};
  if (std::string_view range = parts.back(); parts.size() == 2) {
    range = range.starts_with('[') ? range.substr(1, range.find_first_of("%]") - 1) : range;
    tasks = parse_array(range);
  }
  std::vector<JobInfo> jobs = job_with_id(client, static_cast<JobId>(*number));
  if (jobs.empty() && *number >= raw_ids_per_job) {
    const TaskId task = task_of_raw_id(*number);
    jobs = job_with_id(client, task.job);
    tasks = {{task.task, task.task}};
  }
  std::vector<Selected> found;
  for (const TaskRange range : jobs.empty() ? std::vector<TaskRange>{} : tasks) {
    if (Selected one{jobs.front(), range}; !one.ranges().empty()) {
      found.push_back(std::move(one));
    }
  }
  return found;
}

std::vector<Selected> require_jobs(Client& client, std::string_view id) {
  std::vector<Selected> found = find_jobs(client, id);
  if (found.empty()) {
    throw InputError("Invalid job id specified: " + printable(id));
  }
  return found;
}

std::vector<JobInfo> jobs_of(Client& client, const Words& users, bool open_only) {
  Selection everything;
  everything.usual = "all";
  everything.all_users = true;
  JobFilter filter;
  filter.search.states = open_only ? bit_of(TaskState::waiting) | bit_of(TaskState::running) : 0;
  filter.search.user = users.size() == 1 ? users.front() : "";
  std::vector<JobInfo> jobs;
  for (Selected& one : search_jobs(client, everything, filter).jobs) {
    if (passes(users, one.job.user) && !one.job.terms.requirements.needs.is_replica()) {
      jobs.push_back(std::move(one.job));
    }
  }
  return jobs;
}

void await_end(Client& client, JobId job) {
  for (Counts counts{.waiting = 1}; counts.ended() < counts.total();) {
    counts = client.ask<Counts>(Watch{{job}, counts.ended()});
  }
}

std::string note_of(const JobInfo& job, std::string_view flag) {
  const std::string start = fmt::format("{}=", flag);
  for (const std::string& note : job.terms.notes) {
    if (note.starts_with(start)) {
      return note.substr(start.size());
    }
  }
  return {};
}

std::string slurm_name(const JobInfo& job) {
  return job.terms.notes.empty() ? job.terms.name : note_of(job, "name");
}

std::string partition_of(const JobInfo& job) {
  return job.terms.notes.empty() ? std::string{default_partition} : note_of(job, "partition");
}

SlurmState Row::state() const {
  switch (record.state) {
    case TaskState::waiting:
      return {"PENDING", "PD"};
    case TaskState::running:
      return {"RUNNING", "R"};  // Also when paused, since submitit takes SUSPENDED for an end.
    case TaskState::completed:
      return {"COMPLETED", "CD"};
    case TaskState::cancelled:
      return {"CANCELLED", "CA"};
    case TaskState::expired:
      return {"DEADLINE", "DL"};
    case TaskState::failed:
      break;
  }
  if (record.ending.lacked_memory) {
    return {"OUT_OF_MEMORY", "OOM"};
  }
  if (record.ending.kind == Ending::Kind::timed_out) {
    return {"TIMEOUT", "TO"};
  }
  return record.ending.kind == Ending::Kind::lost ? SlurmState{"NODE_FAIL", "NF"}
                                                  : SlurmState{"FAILED", "F"};
}

std::string Row::tasks_text() const {
  Words parts;
  for (const TaskRange range : tasks) {
    parts.push_back(range.size() == 1 ? fmt::to_string(range.first)
                                      : fmt::format("{}-{}", range.first, range.last));
  }
  const bool is_limited = TaskSet{tasks}.size() > 1 && job.terms.max_running > 0;
  return fmt::format("{}{}", fmt::join(parts, ","),
                     is_limited ? fmt::format("%{}", job.terms.max_running) : "");
}

std::string Row::id() const {
  if (!job.is_array) {
    return label_of(job.id);
  }
  return TaskSet{tasks}.size() == 1 ? fmt::format("{}_{}", label_of(job.id), tasks_text())
                                    : fmt::format("{}_[{}]", label_of(job.id), tasks_text());
}

std::string Row::raw_id() const {
  const bool is_one_task = job.is_array && TaskSet{tasks}.size() == 1;
  return std::to_string(slurm_commands::raw_id(
      job.id, is_one_task ? std::optional{tasks.front().first} : std::nullopt));
}

std::string Row::exit_text() const {
  const Ending& ending = record.ending;
  if (record.state != TaskState::failed || ending.kind == Ending::Kind::timed_out) {
    return "0:0";
  }
  return ending.kind == Ending::Kind::signalled ? fmt::format("0:{}", ending.code)
                                                : fmt::format("{}:0", std::max(ending.code, 1));
}

Duration Row::elapsed() const {
  if (record.started <= 0) {
    return record.usage.wall;
  }
  return Duration{(is_final(record.state) ? record.ended : live::wall_clock()) - record.started};
}

Words grid_users(const Client& client, Words users) {
  for (std::string& user : users) {
    user = user == live::user_name() || user == std::to_string(::getuid()) ? client.access().name
                                                                           : user;
  }
  return users;
}

void each_row(Client& client, const RowFilter& filter,
              const std::function<void(const Row&)>& visit) {
  for (const Selected& one : jobs_passing(client, filter)) {
    each_row_of(client, one, filter, visit);
  }
}

}  // namespace gridq::slurm_commands
