#pragma once

#include "broker/capacity/own_times.hpp"
#include "broker/capacity/purchase.hpp"
#include "broker/placement/placement.hpp"
#include "broker/task_set.hpp"

namespace gridq {

struct Account;

/// What a starved job is given. See broker/dispatch/turns.hpp.
struct JobTurn {
  /// From then on it goes before deadlines too.
  Time due;
  /// If the task has not been placed by then.
  Time lapses;
  Duration length;
};

/// A job that still has tasks without an outcome. Closed jobs are only in the journal.
struct Job {
  JobView view;
  Time expiry = never;
  std::uint64_t open_tasks = 0;
  bool all_succeeded = true;
  /// The numbers of the open tasks.
  TaskSet unended;
  /// Open jobs that all of this one comes after, and those that come after all of this one.
  std::vector<JobId> blockers;
  std::vector<JobId> dependants;
  /// Its tasks that wait for other jobs' tasks of their number. They are not in the backlog.
  TaskSet gated;
  /// The jobs whose tasks wait for this one's.
  std::vector<JobId> task_dependants;
  /// The longest that one of its tasks had run when it was ended to make room.
  Duration longest_restarted;
  /// The task that `view.input_keys` are of.
  std::optional<std::uint32_t> located;
  /// From its submission until its last blocker succeeded.
  Duration blocked;
  /// The task that `view.data_size` is of, and whether the others may differ.
  std::optional<std::uint32_t> measured;
  bool sizes_differ = false;

  /// The claim of a task that waits for this job, as it stood at the start of the clock.
  std::optional<Claim> inherited;
  /// For its next task.
  std::optional<JobTurn> turn;
  std::uint32_t lapsed_turns = 0;
  /// When one of its tasks last had cores, or it was free to start.
  Time served;
  std::uint32_t running_tasks = 0;
  /// Where and since when room is being kept for it.
  const ResourceView* reserved_at = nullptr;
  Time reserved_since = never;

  Account* account = nullptr;
  /// Its earliest start lies ahead.
  bool is_early = false;
  std::uint32_t placed_tasks = 0;

  Purchase purchase;
  /// Only where there are prices or pools.
  OwnTimes own_times;
  /// What its attempts have cost, and the allowances of those that are under way.
  double spent = 0;
  double promised = 0;

  bool has_budget() const { return view.terms.budget < no_budget; }
  /// A hair less, so that rounding never carries a sum of costs past the budget.
  double money_left() const { return view.terms.budget * (1 - 1e-9) - spent - promised; }

  bool is_at_limit() const {
    return view.terms.max_running > 0 && placed_tasks >= view.terms.max_running;
  }
  /// Whether those of its tasks that are not held compete for resources.
  bool may_start() const { return blockers.empty() && !is_early && !is_at_limit(); }
};

}  // namespace gridq
