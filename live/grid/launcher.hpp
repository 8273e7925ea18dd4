// Starts and stops the agents of one machine, each as a `gridq agent` process.
#pragma once

#include "live/grid/state_folder.hpp"

namespace gridq::live {

struct Launch {
  /// A config or an access file.
  fs::path file;
  std::string name;
};

/// Starts those that are not running, in sessions of their own, and returns their names once they
/// are ready. If one cannot start, it stops the others that it started and throws that one's error.
std::vector<std::string> start_detached(const StateFolder& state,
                                        const std::vector<Launch>& launches);

/// Runs those that are not running as children, with their logs on standard error, until Ctrl-C or
/// until all have ended. If one reports an error, the others are stopped. Returns the exit code.
int run_attached(const StateFolder& state, const std::vector<Launch>& launches);

/// Returns once their processes are gone.
void stop_agents(std::vector<LocalAgent> agents);

}  // namespace gridq::live
