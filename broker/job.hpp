#pragma once

#include "broker/placement/placement.hpp"

namespace gridq {

/// A job that still has tasks without an outcome. Closed jobs are only in the journal.
struct Job {
  JobView view;
  Requirements requirements;
  Time expiry = never;
  std::uint32_t retries = 0;
  std::uint64_t open_tasks = 0;
  bool all_succeeded = true;
  /// Open jobs that this one comes after, and those that come after this one.
  std::vector<JobId> blockers;
  std::vector<JobId> dependants;
};

}  // namespace gridq
