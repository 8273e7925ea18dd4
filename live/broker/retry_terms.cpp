#include "live/broker/retry_terms.hpp"

#include <algorithm>

#include "broker/dependencies.hpp"

namespace gridq::live {
namespace {

TaskSet tasks_to_retry(const Retry& retry, SqliteJournal& journal) {
  TaskSet tasks;
  const TaskSet only{retry.only};
  journal.each_record(retry.target, [&](const TaskRecord& record) {
    if (record.state > TaskState::completed &&
        (!retry.follows || record.cancelled_for != JobId{})) {
      for (const TaskRange range :
           only.empty() ? std::vector{record.tasks} : only.within(record.tasks)) {
        tasks.add(range);
      }
    }
    return true;
  });
  return tasks;
}

/// A retry stands in for its tasks of the job that it repeats, and may itself have been retried.
void take_replacements(JobTerms& terms, std::vector<Replacement> replacements,
                       const SqliteJournal& journal) {
  std::ranges::sort(replacements, {}, &Replacement::retry);
  for (const auto& [job, retry] : replacements) {
    const std::optional<JobInfo> info = journal.info(retry);
    bool is_new = false;
    for (std::vector<JobId>* earlier : {&terms.after, &terms.after_each, &terms.after_any}) {
      if (info && std::ranges::count(*earlier, job) > 0 &&
          std::ranges::count(*earlier, retry) == 0) {
        earlier->push_back(retry);
        is_new = true;
      }
    }
    if (is_new) {
      terms.excused.push_back({job, info->terms.tasks});
    }
  }
}

}  // namespace

bool make_retry_terms(JobTerms& terms, const Retry& retry, SqliteJournal& journal) {
  TaskSet tasks = tasks_to_retry(retry, journal);
  take_replacements(terms, retry.replacements, journal);
  const auto failures_of = [&](JobId job) {
    return journal.succeeded(job) ? TaskSet{}
                                  : unexcused(terms, job, TaskSet{journal.unsuccessful(job)});
  };
  // What the user names goes ahead, or it would be cancelled at once for the same reason as before.
  bool goes_ahead = false;
  for (const JobId job : terms.after) {
    const TaskSet failed = failures_of(job);
    if (!failed.empty() && retry.follows) {
      tasks = {};
    } else if (!failed.empty()) {
      terms.excused.push_back({job, failed.ranges()});
      goes_ahead = true;
    }
  }
  for (const JobId job : terms.after_each) {
    const bool is_retried = std::ranges::count(retry.replacements, job, &Replacement::job) > 0;
    JobTasks excuse{job};
    for (const TaskRange failed : failures_of(job).ranges()) {
      if (retry.follows || is_retried) {
        tasks.take(failed);
      }
      std::ranges::copy(tasks.within(failed), std::back_inserter(excuse.tasks));
    }
    if (!excuse.tasks.empty()) {
      terms.excused.push_back(std::move(excuse));
      goes_ahead = true;
    }
  }
  terms.tasks = tasks.ranges();
  terms.retry_of = retry.target.job;
  return goes_ahead;
}

}  // namespace gridq::live
