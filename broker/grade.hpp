// How an attempt that has ended is graded, for every learner on its path.
#pragma once

#include "agents/learning/reward.hpp"
#include "broker/dispatch/assignment.hpp"

namespace gridq {

/// The share of its allowance that it took; never 0, which a notice uses for "not graded".
inline double spent_by(const Assignment& task, bool succeeded, Time now) {
  if (!succeeded) {
    return spent_by_failure;
  }
  constexpr Duration no_time{1e-6};
  const JobView& job = *task.job;
  if (job.deadline < never) {
    return std::max(now - job.submitted, no_time) / std::max(job.deadline - job.submitted, no_time);
  }
  // An array's later tasks wait for its earlier ones, whatever is decided.
  const Time entered = job.is_array ? task.sent : job.submitted + task.owner->blocked;
  const Duration response = std::max(now - entered, no_time);
  // It is never late, so its share stays below 1.
  return response / (response + std::max(task.typical, turnaround * 4) * implied_allowance);
}

}  // namespace gridq
