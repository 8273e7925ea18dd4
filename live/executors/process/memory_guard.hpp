// Ends a task when it passes its memory limit, or when the host runs short and it is the one
// furthest over its request. It looks the more often, the less memory is left.
#pragma once

#include "live/executors/process/memory_cgroups.hpp"
#include "live/executors/process/process_trees.hpp"
#include "live/system/file.hpp"
#include "resource/memory_shortage.hpp"

namespace gridq::live {

class MemoryGuard {
 public:
  struct Task {
    Ticket ticket{};
    Bytes request;
    /// 0 for none.
    Bytes limit;
    /// A replica's memory counts, but it is not ended for others.
    bool is_spared = false;
    /// May be null. Under v1 the kernel kills one process at the limit, and the rest must follow.
    const MemoryCgroup* cgroup = nullptr;
  };

  struct Events {
    std::function<void(const MemoryUse&)> on_shortage;
    std::function<void(const MemoryUse&)> on_limit;
  };

  /// The host is short once its tasks use more than `room`, or the machine has next to nothing
  /// left.
  MemoryGuard(Clock& clock, const ProcessTrees& trees, Bytes room, Events events);

  void watch(pid_t leader, const Task& task);
  void forget(pid_t leader) { tasks_.erase(leader); }
  /// Whether the kernel has just killed some process for lack of memory.
  bool kernel_has_killed();

 private:
  void look();
  /// Returns how much they may still grow.
  Bytes judge(const std::vector<pid_t>& leaders, std::vector<MemoryUse> uses, bool acts);

  Clock& clock_;
  const ProcessTrees& trees_;
  Bytes room_;
  Events events_;
  std::map<pid_t, Task> tasks_;
  std::uint64_t kernel_kills_ = 0;
  Time kernel_killed_ = Time{} - forever;
  Alarm look_{clock_, [this] { look(); }};
};

}  // namespace gridq::live
