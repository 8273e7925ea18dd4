// Runs a batch on a live grid: a job for each task, pinned to the node that the method chooses.
#pragma once

#include "client/batch/planning.hpp"

namespace gridq::batch {

struct Outcome {
  /// `waiting` for a task that never started.
  TaskState state = TaskState::waiting;
  /// Of its last job, if it had one.
  std::optional<JobId> job;
  std::optional<Booking> ran;
  /// How often it was taken from a node that was lost.
  std::size_t moves = 0;
  std::string error;
};

struct Incident {
  Duration at;
  std::string what;
};

struct Run {
  /// By task.
  std::vector<Outcome> outcomes;
  std::vector<Incident> incidents;
  Duration makespan;
  bool interrupted = false;

  std::size_t count(TaskState state) const;
};

/// Ctrl-C cancels the tasks that run, and starts no more.
Run run_batch(const Request& request, const Prepared& prepared);

}  // namespace gridq::batch
