// Follows each job's processes until the last is gone. The agent is their subreaper, so one that
// leaves its group or is orphaned still has the agent as an ancestor.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "agents/alarm.hpp"
#include "live/executors/process/memory_meter.hpp"
#include "live/system/loop.hpp"

namespace gridq::live {

class ProcessTrees {
 public:
  struct Exit {
    /// Of the first process, as `wait` gives it.
    int status = 0;
    Duration cpu;
    Bytes peak_memory;
    /// The peak, for a job too short to be looked at.
    Bytes mean_memory;
  };

  explicit ProcessTrees(Loop& loop);

  /// `marker` is a variable in the job's environment. `on_gone` runs when all its processes are;
  /// those that outlast the first are ended. Without a marker they are left alone.
  void follow(pid_t leader, std::string marker, std::function<void(const Exit&)> on_gone);
  /// SIGTERM, and SIGKILL for what is left after a few seconds.
  void end(pid_t leader);
  std::vector<pid_t> members(pid_t leader) const {
    return members(leader, trees_.at(leader), orphans());
  }
  Bytes resident(pid_t leader) const { return memory_.latest(leader); }
  /// Stops reporting, for an agent that is about to end all its descendants itself.
  void abandon_all();

 private:
  struct Tree {
    std::string marker;
    std::function<void(const Exit&)> on_gone;
    std::optional<Exit> exit;
    /// When SIGKILL is due, once it is being ended.
    Time kill_at = never;
    std::set<pid_t> warned;
  };

  void reap();
  void sweep();
  std::vector<pid_t> orphans() const;
  std::vector<pid_t> members(pid_t leader, const Tree& tree,
                             const std::vector<pid_t>& orphans) const;
  void press(Tree& tree, const std::vector<pid_t>& members);

  Loop& loop_;
  Loop::Watch on_child_;
  std::map<pid_t, Tree> trees_;
  MemoryMeter memory_{loop_};
  /// Those that are being ended, or whose first process has.
  std::set<pid_t> ending_;
  Alarm sweep_{loop_, [this] { sweep(); }};
};

}  // namespace gridq::live
