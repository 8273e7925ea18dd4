// Decides which of a resource's tasks have its cores.
#pragma once

#include "agents/sharing/sharing.hpp"
#include "resource/launcher.hpp"

namespace gridq {

class CoreScheduler {
 public:
  virtual ~CoreScheduler() = default;

  /// It may have started already. Its terms stay as they are until it is removed.
  virtual void add(QueuedTask& task) = 0;
  /// Brings its `service` up to date.
  virtual void remove(QueuedTask& task) = 0;
  /// Starts, pauses and resumes tasks. Returns when to do that again, if nothing changes before.
  /// While `replicas_wait`, no task may take memory or GPUs.
  virtual Time schedule(bool replicas_wait) = 0;

  /// There is one for each class, and a spare one.
  virtual const std::vector<Allotment>& lanes() const = 0;
  virtual Allocation allocation() const = 0;
  /// Sets each class's `jobs` and `earliest_deadline`.
  virtual void describe(Load& load) const = 0;
  /// A class's weight, or its fraction of the cores.
  virtual double share(std::size_t job_class) const = 0;
};

}  // namespace gridq
