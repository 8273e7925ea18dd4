#include "tests/faults/audit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>

namespace gridq::testing {
namespace {

void promise(bool kept, TaskId task, std::string_view otherwise) {
  if (!kept) {
    throw std::logic_error(
        fmt::format("task {}.{} {}", static_cast<std::uint64_t>(task.job), task.task, otherwise));
  }
}

std::vector<TaskId> tasks_in(JobId job, TaskRange range) {
  std::vector<TaskId> tasks;
  for (std::uint32_t task = range.first; task <= range.last; ++task) {
    tasks.push_back({job, task});
  }
  return tasks;
}

}  // namespace

void Audit::on_accepted(JobId job, const JobTerms& terms, const Script& script) {
  Accepted accepted{terms, script};
  for (const JobId before : terms.after) {
    accepted.after.push_back(jobs_.at(before).script.command);
  }
  for (const JobId before : terms.after_each) {
    accepted.after_each.push_back(jobs_.at(before).script.command);
  }
  by_command_[script.command] = accepted;
  jobs_[job] = std::move(accepted);
}

void Audit::on_outcome(const TaskRecord& record) {
  for (const TaskId task : tasks_in(record.job, record.tasks)) {
    promise(told_.emplace(task, record.state).second, task, "has two outcomes");
  }
}

bool Audit::ran_to_its_end(const Accepted& job, std::uint32_t task, Time by) const {
  return std::ranges::any_of(grid_.executions(), [&](const Execution& run) {
    return run.command == job.script.command && run.task.task == task && !run.stopped &&
           run.ended <= by;
  });
}

bool Audit::has_cause(const Accepted& job, const TaskRecord& record) const {
  const TaskId task{record.job, record.tasks.first};
  const auto failed = [&](JobId other) { return !grid_.store().succeeded(other); };
  const auto its_task_failed = [&](JobId other) {
    return !TaskSet{grid_.store().unsuccessful(other)}.within(record.tasks).empty();
  };
  switch (record.state) {
    case TaskState::completed:
      return record.ending.succeeded() &&
             grid_.store().output(task.job, task.task) == job.script.input;
    case TaskState::cancelled:
      return job.cancelled || std::ranges::any_of(job.terms.after, failed) ||
             std::ranges::any_of(job.terms.after_each, its_task_failed);
    case TaskState::expired:
      return job.terms.expire < forever;
    default:
      return record.tries.infrastructure_failures == 5 ||
             (record.tries.failures == job.terms.retries + 1 && !job.script.endings[0].succeeded());
  }
}

void Audit::check_outcomes() const {
  for (const auto& [id, job] : jobs_) {
    promise(grid_.store().has(id), {id, 0}, "was accepted, and is lost");
    for (const TaskId task : tasks_in(id, job.terms.tasks.front())) {
      const TaskRecord record = grid_.task(id, task.task);
      promise(is_final(record.state) && grid_.store().closed(id), task, "never finished");
      promise(told_.contains(task) && told_.at(task) == record.state, task,
              "has another outcome than was told");
      promise(
          record.ending.kind != Ending::Kind::exited || ran_to_its_end(job, task.task, grid_.now()),
          task, "has the outcome of another command than was submitted");
      promise(has_cause(job, record), task,
              fmt::format(
                  "has an outcome that nothing explains: state {} ({}), after {} failures of its "
                  "own and {} others",
                  static_cast<int>(record.state), record.ending.detail, record.tries.failures,
                  record.tries.infrastructure_failures));
    }
  }
}

void Audit::check_capacity(const std::string& resource, const Capacity& capacity) const {
  const bool pooled = grid_.broker().resource_named(resource).advertised.pooled;
  for (const Execution& latest : grid_.executions()) {
    Bytes memory;
    std::uint32_t threads_of_class = 0;
    std::uint32_t threads = 0;
    std::multiset<std::uint32_t> gpus;
    for (const Execution& run : grid_.executions()) {
      if (run.resource == resource && run.started <= latest.started && latest.started < run.ended) {
        memory += run.needs.memory;
        threads_of_class += run.class_key == latest.class_key ? run.needs.cpus : 0;
        threads += run.runs_at(latest.started) && !run.stopped ? run.needs.cpus : 0;
        gpus.insert(run.gpus.begin(), run.gpus.end());
      }
    }
    promise(memory <= capacity.memory, latest.task, "exceeded the memory of " + resource);
    promise(gpus.size() <= capacity.gpus && std::ranges::adjacent_find(gpus) == gpus.end(),
            latest.task, "shared a GPU of " + resource);
    promise(!pooled || threads <= capacity.cores, latest.task,
            "started on the busy cores of " + resource);
    // The others start more, by design: all, or in the place of a demoted job.
    promise(grid_.settings.policy.sharing != "static" || threads_of_class <= capacity.cores,
            latest.task, "exceeded the cores of " + resource);
  }
}

void Audit::check_order_of_jobs() const {
  for (const Execution& run : grid_.executions()) {
    for (const std::string& command : by_command_.at(run.command).after_each) {
      const Accepted& before = by_command_.at(command);
      promise(run.task.task > before.terms.tasks.front().last ||
                  ran_to_its_end(before, run.task.task, run.started),
              run.task, "ran before the task that it comes after");
    }
    for (const std::string& command : by_command_.at(run.command).after) {
      const Accepted& before = by_command_.at(command);
      for (const TaskId task : tasks_in({}, before.terms.tasks.front())) {
        promise(ran_to_its_end(before, task.task, run.started), run.task,
                "ran before a job that it comes after");
      }
    }
  }
}

void Audit::check_pauses() const {
  for (const Execution& run : grid_.executions()) {
    promise(run.pauses.empty() || !by_command_.at(run.command).terms.no_pause, run.task,
            "was paused although it opted out");
  }
}

void Audit::on_hold(TaskId task) {
  if (!was_restored_) {
    holds_.emplace(task, HeldSpan{grid_.now()});
  }
}

void Audit::on_release(JobId job) {
  for (auto& [task, span] : holds_) {
    span.until = task.job == job ? std::min(span.until, grid_.now()) : span.until;
  }
}

void Audit::check_holds() const {
  for (const Execution& run : grid_.executions()) {
    for (auto [hold, end] = holds_.equal_range(run.task); hold != end; ++hold) {
      promise(run.started < hold->second.from || run.started >= hold->second.until, run.task,
              "started while it was held");
    }
  }
}

void Audit::check_it_has_ended(TaskId task) const {
  promise(is_final(grid_.state(task.job, task.task)), task, "starved while later jobs ran");
}

void Audit::check_nothing_ran_twice() const {
  std::map<TaskId, std::uint32_t> runs;
  for (const Execution& run : grid_.executions()) {
    const JobTerms& terms = jobs_.at(run.task.job).terms;
    runs[run.task] += terms.restartable && run.stopped ? 0 : 1;
    // A restart can cross the result of the run that it ends.
    const std::uint32_t restarts =
        terms.restartable ? grid_.task(run.task.job, run.task.task).tries.restarts : 0;
    promise(runs[run.task] <= 1 + terms.retries + restarts, run.task, "ran twice");
  }
}

void Audit::check_nothing_is_left(const std::string& resource) const {
  if (grid_.executor(resource).held() > 0 || grid_.store().open_attempts() > 0 || !grid_.quiet()) {
    throw std::logic_error("an attempt or a timer outlived the last job, seen from " + resource);
  }
}

}  // namespace gridq::testing
