// One resource's containers. They are no children of the agent and would outlive it, so each has a
// file here from before it is made until it is removed.
#pragma once

#include "live/executors/container/container_runtime.hpp"
#include "live/executors/process/process_trees.hpp"

namespace gridq::live {

class Containers {
 public:
  Containers(ContainerRuntime runtime, fs::path folder)
      : runtime_(std::move(runtime)), folder_(std::move(folder)) {}

  const ContainerRuntime& runtime() const { return runtime_; }
  /// Unique on this machine while the agent with this process id lives.
  static std::string prefix_of(pid_t agent);

  /// Returns the command that runs it.
  std::vector<std::string> enter(const ContainerSpec& spec) const;
  /// Empty unless the runtime has made it.
  std::string id_of(const std::string& name) const;
  /// In the background. It may still run, if its client was killed. `timers` is for this alone.
  void remove(const std::string& name, ProcessTrees& trees, Timers& timers,
              std::function<void()> then) const;
  /// For one whose client never started.
  void forget(const std::string& name) const;

  /// Removes those whose names start with `prefix`, and waits for that.
  void remove_left(std::string_view prefix = {}) const;

 private:
  pid_t start_removal(const std::vector<std::string>& names) const;
  fs::path file_of(const std::string& name, std::string_view ending) const {
    return folder_ / (name + std::string{ending});
  }

  ContainerRuntime runtime_;
  fs::path folder_;
};

/// Finds a container's processes among the machine's, so that they can be measured and suspended.
class ContainerProcesses {
 public:
  /// They have its id in the path of their cgroup. Where the runtime can make no cgroups, they
  /// have `marker` in their environment.
  std::vector<pid_t> find(const std::string& id, const std::string& marker);

 private:
  /// From the last search of the whole machine.
  std::vector<pid_t> known_;
};

}  // namespace gridq::live
