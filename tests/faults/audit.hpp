// The promises, checked against what clients were told and what the executors really ran.
#pragma once

#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {

/// Each check throws a std::logic_error that says what was broken.
class Audit {
 public:
  explicit Audit(FakeGrid& grid) : grid_(grid) {}

  /// No two jobs may have the same command.
  void on_accepted(JobId job, const JobTerms& terms, const Script& script);
  void on_cancel(JobId job) { jobs_.at(job).cancelled = true; }
  /// A client that waits would now be told of it.
  void on_outcome(const TaskRecord& record);
  /// A restore takes back what clients were told since the backup.
  void on_backup() { at_backup_ = {jobs_, told_}; }
  void on_restore() {
    std::tie(jobs_, told_) = at_backup_;
    holds_.clear();
    was_restored_ = true;
  }
  /// A client has been told that the task, which was never placed, is held.
  void on_hold(TaskId task);
  void on_release(JobId job);

  void check_outcomes() const;
  void check_capacity(const std::string& resource, const Capacity& capacity) const;
  void check_order_of_jobs() const;
  void check_pauses() const;
  void check_holds() const;
  void check_it_has_ended(TaskId task) const;
  void check_nothing_ran_twice() const;
  void check_nothing_is_left(const std::string& resource) const;

 private:
  struct Accepted {
    JobTerms terms;
    Script script;
    bool cancelled = false;
    /// The commands of `terms.after`.
    std::vector<std::string> after;
    std::vector<std::string> after_each;
  };

  bool has_cause(const Accepted& job, const TaskRecord& record) const;
  bool ran_to_its_end(const Accepted& job, std::uint32_t task, Time by) const;

  FakeGrid& grid_;
  std::map<JobId, Accepted> jobs_;
  std::map<TaskId, TaskState> told_;
  std::pair<std::map<JobId, Accepted>, std::map<TaskId, TaskState>> at_backup_;
  /// Also those that a restore has taken back, whose ids other jobs may have now.
  std::map<std::string, Accepted> by_command_;
  struct HeldSpan {
    Time from;
    Time until = never;
  };
  std::multimap<TaskId, HeldSpan> holds_;
  /// Resources may then hold attempts of which the journal knows nothing.
  bool was_restored_ = false;
};

}  // namespace gridq::testing
