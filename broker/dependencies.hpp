// Which tasks may start, and which never can, given how the jobs before them have fared.
#pragma once

#include <map>

#include "broker/job.hpp"
#include "broker/ports.hpp"

namespace gridq {

/// The jobs that these terms come after, in any of the three ways.
std::vector<JobId> jobs_before(const JobTerms& terms);
/// Those of a job's `failed` tasks for which these terms have no excuse.
TaskSet unexcused(const JobTerms& terms, JobId job, TaskSet failed);

class Dependencies {
 public:
  struct Events {
    /// The tasks cannot run, because job `cause` or its tasks of their numbers did not succeed.
    std::function<void(JobId job, TaskRange tasks, JobId cause, const std::string& reason)>
        on_doomed;
    /// These tasks are gated no more.
    std::function<void(Job&, TaskSet)> on_freed;
    /// The job's last blocker is gone.
    std::function<void(Job&)> on_unblocked;
  };

  Dependencies(std::map<JobId, Job>& jobs, Journal& journal, Events events)
      : jobs_(jobs), journal_(journal), events_(std::move(events)) {}

  /// Ties a new job to the open ones before it, and moves those of its `fresh` tasks that must wait
  /// for theirs to `gated`.
  void tie(Job& job, TaskSet& fresh);
  /// Dooms what waits for tasks that have failed, or for closed jobs that have.
  void check(const Job& job);
  /// Also dooms a job whose blocker has a failure and is still open.
  void check_blockers(const Job& job);

  /// Returns whether `pass_on` has work to do. That is apart, since a chain would recurse.
  bool on_ended(Job& job, TaskRange tasks, bool succeeded);
  void pass_on();
  void on_closed(const Job& job);

 private:
  struct Ended {
    JobId job{};
    TaskRange tasks;
    bool succeeded = false;
  };

  Job* find(JobId id) const;
  TaskSet failures_of(JobId job) const;
  bool doom_all(const Job& job, JobId earlier, const TaskSet& failed) const;
  void doom_each(const Job& job, JobId earlier, TaskSet failed) const;
  void gate(Job& job, TaskSet& tasks) const;

  std::map<JobId, Job>& jobs_;
  Journal& journal_;
  Events events_;
  std::vector<Ended> ended_;
};

}  // namespace gridq
