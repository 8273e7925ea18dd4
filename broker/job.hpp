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
  /// From its submission until its last blocker succeeded.
  Duration blocked;
  /// The task that `view.data_size` is of, and whether the others may differ.
  std::optional<std::uint32_t> measured;
  bool sizes_differ = false;
};

}  // namespace gridq
