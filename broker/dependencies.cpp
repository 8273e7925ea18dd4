#include "broker/dependencies.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gridq {

std::vector<JobId> jobs_before(const JobTerms& terms) {
  std::vector<JobId> jobs = terms.after;
  jobs.insert(jobs.end(), terms.after_each.begin(), terms.after_each.end());
  jobs.insert(jobs.end(), terms.after_any.begin(), terms.after_any.end());
  return jobs;
}

TaskSet unexcused(const JobTerms& terms, JobId job, TaskSet failed) {
  for (const JobTasks& excuse : terms.excused) {
    for (const TaskRange range :
         excuse.job == job ? std::span{excuse.tasks} : std::span<const TaskRange>{}) {
      failed.take(range);
    }
  }
  return failed;
}

Job* Dependencies::find(JobId id) const {
  const auto found = jobs_.find(id);
  return found == jobs_.end() ? nullptr : &found->second;
}

TaskSet Dependencies::failures_of(JobId job) const {
  const Job* const open = find(job);
  const bool has_none = open != nullptr ? open->all_succeeded : journal_.succeeded(job);
  return has_none ? TaskSet{} : TaskSet{journal_.unsuccessful(job)};
}

void Dependencies::tie(Job& job, TaskSet& fresh) {
  const JobTerms& terms = job.view.terms;
  for (const std::vector<JobId>* earlier : {&terms.after, &terms.after_any}) {
    for (const JobId id : *earlier) {
      if (Job* const other = find(id)) {
        job.blockers.push_back(id);
        other->dependants.push_back(job.view.id);
      }
    }
  }
  for (const JobId id : terms.after_each) {
    if (Job* const other = find(id)) {
      other->task_dependants.push_back(job.view.id);
    }
  }
  gate(job, fresh);
}

/// Moves those of the tasks that must wait to the job's `gated`.
void Dependencies::gate(Job& job, TaskSet& tasks) const {
  for (const JobId id : job.view.terms.after_each) {
    const Job* const other = find(id);
    for (const TaskRange range : other != nullptr ? tasks.ranges() : std::vector<TaskRange>{}) {
      for (const TaskRange awaited : other->unended.within(range)) {
        tasks.take(awaited);
        job.gated.add(awaited);
      }
    }
  }
}

bool Dependencies::doom_all(const Job& job, JobId earlier, const TaskSet& failed) const {
  const JobTerms& terms = job.view.terms;
  if (failed.empty() || std::ranges::count(terms.after, earlier) == 0 ||
      unexcused(terms, earlier, failed).empty()) {
    return false;
  }
  events_.on_doomed(job.view.id, all_tasks, earlier,
                    fmt::format("job {} did not succeed", static_cast<std::uint64_t>(earlier)));
  return true;
}

void Dependencies::doom_each(const Job& job, JobId earlier, TaskSet failed) const {
  const auto number = static_cast<std::uint64_t>(earlier);
  for (const TaskRange range : unexcused(job.view.terms, earlier, std::move(failed)).ranges()) {
    events_.on_doomed(job.view.id, range, earlier,
                      range.size() == 1
                          ? fmt::format("task {}.{} did not succeed", number, range.first)
                          : fmt::format("its task of job {} did not succeed", number));
  }
}

void Dependencies::check(const Job& job) {
  for (const JobId id : job.view.terms.after) {
    if (find(id) == nullptr && doom_all(job, id, failures_of(id))) {
      return;
    }
  }
  for (const JobId id : job.view.terms.after_each) {
    doom_each(job, id, failures_of(id));
  }
}

void Dependencies::check_blockers(const Job& job) {
  for (const JobId id : job.blockers) {
    if (doom_all(job, id, failures_of(id))) {
      return;
    }
  }
}

bool Dependencies::on_ended(Job& job, TaskRange tasks, bool succeeded) {
  job.unended.take(tasks);
  if (!job.task_dependants.empty()) {
    ended_.push_back({job.view.id, tasks, succeeded});
  }
  return !ended_.empty();
}

void Dependencies::pass_on() {
  while (!ended_.empty()) {
    for (const auto& [earlier, tasks, succeeded] : std::exchange(ended_, {})) {
      for (const JobId id : jobs_.at(earlier).task_dependants) {
        Job* const job = find(id);
        if (job == nullptr) {
          continue;
        }
        if (!succeeded) {
          doom_each(*job, earlier, TaskSet{{&tasks, 1}});
        }
        TaskSet freed{job->gated.take(tasks)};
        gate(*job, freed);
        if (!freed.empty()) {
          events_.on_freed(*job, std::move(freed));
        }
      }
    }
  }
}

void Dependencies::on_closed(const Job& job) {
  const bool matters = !job.all_succeeded && !job.dependants.empty();
  const TaskSet failed = matters ? TaskSet{journal_.unsuccessful(job.view.id)} : TaskSet{};
  for (const JobId id : job.dependants) {
    Job* const dependant = find(id);
    if (dependant != nullptr && !doom_all(*dependant, job.view.id, failed) &&
        std::erase(dependant->blockers, job.view.id) > 0 && dependant->blockers.empty()) {
      events_.on_unblocked(*dependant);
    }
  }
}

}  // namespace gridq
