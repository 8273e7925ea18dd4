// Passes deadlines back along dependencies. A job is needed by the deadline of each that comes
// after it, less the time that that one takes.
#pragma once

#include <map>
#include <set>

#include "agents/alarm.hpp"
#include "broker/job.hpp"

namespace gridq {

class PathDeadlines {
 public:
  struct Port {
    /// How long all that is left of the job should take, if its program has run before.
    std::function<std::optional<Duration>(Job&)> size_of;
    /// Its `needed_by` has changed.
    std::function<void(Job&)> on_change;
  };

  PathDeadlines(std::map<JobId, Job>& jobs, Clock& clock, Port port)
      : jobs_(jobs), clock_(clock), port_(std::move(port)) {}

  void on_submitted(Job& job);
  /// Estimates change with each result. Each pays for a few links, so the cost stays constant.
  void on_result();
  /// A job that others come before has another deadline now, or has been given up.
  void on_deadline_changed();
  void on_closed(const Job& job);

 private:
  /// For the jobs that this one comes after.
  Time latest_start(Job& job) const;
  bool differs(Time one, Time other) const;
  void review();

  std::map<JobId, Job>& jobs_;
  Clock& clock_;
  Port port_;
  /// The open jobs that come after others, and how many links they have in all.
  std::set<JobId> later_jobs_;
  std::size_t links_ = 0;
  std::size_t credit_ = 0;
  /// Those whose `needed_by` has been set.
  std::set<JobId> needed_;
  Alarm review_{clock_, [this] { review(); }};
};

}  // namespace gridq
