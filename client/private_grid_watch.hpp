// Nothing but its clients looks after a private grid, so one that waits keeps an eye on its agents.
#pragma once

#include <set>

#include "live/grid/state_folder.hpp"

namespace gridq {

class PrivateGridWatch {
 public:
  explicit PrivateGridWatch(live::StateFolder state);

  /// Starts again an agent that was killed, and says so if one was stopped. Throws if one has ended
  /// with an error, or keeps dying.
  void check();

 private:
  void note_running();
  void on_gone(const std::string& agent);

  live::StateFolder state_;
  /// Those that ran at the last look, or should have.
  std::set<std::string> running_;
  unsigned revivals_ = 0;
};

}  // namespace gridq
