// An agent restarts by executing gridq anew in its own process. So it keeps its lock, its jobs'
// processes and their pipes, and gets a new config and a new version in one way.
#pragma once

#include <csignal>

#include "live/executors/handed_task.hpp"
#include "live/grid/state_folder.hpp"

namespace gridq::live {

inline constexpr int restart_signal = SIGUSR2;

/// How an agent was started, and what it has from its last life.
struct AgentLife {
  /// A config or an access file, and its text.
  fs::path file;
  std::string text;
  bool detached = false;

  /// The rest is set only after a restart.
  int lock = -1;
  std::vector<HandedTask> tasks;
  /// The last text that worked.
  std::string proven_text;
  /// Why the agent goes back to that.
  std::string problem;

  bool is_restart() const { return lock >= 0; }
};

/// What this process left for itself, if it has restarted. It comes before all else.
std::optional<AgentLife> take_restart();

/// As the program that was asked for, or else the one that it started as.
[[noreturn]] void restart(const StateFolder& state, const std::string& agent,
                          const AgentLife& life);

/// If the agent has just restarted with a text that does not work, restarts it with the one before.
void fall_back(const StateFolder& state, const std::string& agent, AgentLife life,
               const std::exception& error);

/// The agent is ready. Tells whoever asked for the restart, and lets go of what was handed over.
void finish_restart(const StateFolder& state, const std::string& agent, AgentLife& life);

/// Whether the agent is of a version that can restart.
bool can_restart(pid_t agent);

/// Returns once the agent runs this program on its present config. Throws if it does not.
void ask_to_restart(const StateFolder& state, const LocalAgent& agent);

}  // namespace gridq::live
