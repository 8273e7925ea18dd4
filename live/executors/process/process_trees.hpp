// Follows each job's processes until the last is gone. The agent is their subreaper, so one that
// leaves its group or is orphaned still has the agent as an ancestor.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "agents/alarm.hpp"
#include "live/executors/process/memory_meter.hpp"
#include "live/system/loop.hpp"

namespace gridq::live {

/// The processes of a job that outlasted its first one, and had to be ended.
struct Leftovers {
  std::set<std::string> programs;
  /// What they had open for writing.
  std::vector<std::filesystem::path> files;
  /// Their time ran out before they fell idle.
  bool were_at_work = false;
};

class ProcessTrees {
 public:
  struct Exit {
    /// Of the first process, as `wait` gives it.
    int status = 0;
    Duration cpu;
    Bytes peak_memory;
    /// The peak, for a job too short to be looked at.
    Bytes mean_memory;
    Leftovers leftovers;
  };

  explicit ProcessTrees(Loop& loop);

  /// `marker` is a variable in the job's environment. `on_gone` runs when all its processes are.
  /// Those that outlast the first get some time to finish, and are then ended. Without a marker
  /// they are left alone.
  void follow(pid_t leader, std::string marker, std::function<void(const Exit&)> on_gone);
  /// SIGTERM, and SIGKILL for what is left after its grace.
  void end(pid_t leader);
  void set_grace(pid_t leader, Duration grace) { trees_.at(leader).grace = grace; }
  /// SIGKILL, at once.
  void kill(pid_t leader);
  /// The time that its last processes get stands still while the job does.
  void set_paused(pid_t leader, bool paused) { trees_.at(leader).paused = paused; }
  bool leader_has_exited(pid_t leader) const { return trees_.at(leader).exit.has_value(); }
  /// For `Spawn::ids_in_use`.
  const std::set<pid_t>& ending() const { return ending_; }
  std::vector<pid_t> members(pid_t leader) const {
    return members(leader, trees_.at(leader), orphans());
  }
  /// The same for several, at less cost.
  std::vector<std::vector<pid_t>> members(std::span<const pid_t> leaders) const;
  Bytes resident(pid_t leader) const { return memory_.latest(leader); }
  /// Stops reporting, for an agent that is about to end all its descendants itself.
  void abandon_all();

 private:
  struct Tree {
    std::string marker;
    std::function<void(const Exit&)> on_gone;
    std::optional<Exit> exit;
    bool must_end = false;
    bool paused = false;
    Duration grace{3};
    /// Since its first process ended: how long the rest have had, and how much of that all slept.
    Duration lingered;
    Duration idle;
    Time looked;
    /// When SIGKILL is due, once it is being ended.
    Time kill_at = never;
    std::set<pid_t> warned;
  };

  struct Orphan {
    pid_t process = 0;
    /// The first process of the job whose mark it has, or 0.
    pid_t leader = 0;
  };

  void reap();
  void sweep();
  std::vector<Orphan> orphans() const;
  std::vector<pid_t> members(pid_t leader, const Tree& tree,
                             const std::vector<Orphan>& orphans) const;
  bool may_linger(Tree& tree, const std::vector<pid_t>& members) const;
  void press(Tree& tree, const std::vector<pid_t>& members);

  Loop& loop_;
  Loop::Watch on_child_;
  std::map<pid_t, Tree> trees_;
  MemoryMeter memory_{loop_, [this](std::span<const pid_t> leaders) { return members(leaders); }};
  /// Those that are being ended, or whose first process has.
  std::set<pid_t> ending_;
  Alarm sweep_{loop_, [this] { sweep(); }};
};

}  // namespace gridq::live
