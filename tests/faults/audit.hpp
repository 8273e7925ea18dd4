// The promises, checked against what clients were told and what the executors really ran.
#pragma once

#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {

/// Each check throws a std::logic_error that says what was broken.
class Audit {
 public:
  explicit Audit(FakeGrid& grid) : grid_(grid) {}

  void on_accepted(JobId job, const JobTerms& terms, const Script& script);
  void on_cancel(JobId job) { jobs_.at(job).cancelled = true; }
  /// A client that waits would now be told of it.
  void on_outcome(const TaskRecord& record);

  void check_outcomes() const;
  void check_capacity(const std::string& resource, const Capacity& capacity) const;
  void check_order_of_jobs() const;
  void check_pauses() const;
  void check_it_has_ended(TaskId task) const;
  void check_nothing_ran_twice() const;
  void check_nothing_is_left(const std::string& resource) const;

 private:
  struct Accepted {
    JobTerms terms;
    Script script;
    bool cancelled = false;
  };

  bool has_cause(const Accepted& job, const TaskRecord& record) const;
  bool ran_to_its_end(TaskId task, Time by) const;

  FakeGrid& grid_;
  std::map<JobId, Accepted> jobs_;
  std::map<TaskId, TaskState> told_;
};

}  // namespace gridq::testing
