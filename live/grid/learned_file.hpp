// Keeps what a live agent has learned across its restarts.
#pragma once

#include "agents/net/node.hpp"
#include "live/system/file.hpp"

namespace gridq::live {

class LearnedFile {
 public:
  /// Loads `file`, or the agent's trained state (`[policy] learned`) if that is newer. A damaged
  /// `file` is set aside; a damaged trained state is an InputError.
  LearnedFile(Clock& clock, Node& agent, fs::path file);

  /// The agent may have learned something. An idle one is never woken to save.
  void on_activity();
  void save();

 private:
  void load_trained(const fs::path& trained);
  void load_own();

  Clock& clock_;
  Node& agent_;
  fs::path file_;
  std::string saved_;
  Alarm save_{clock_, [this] { save(); }};
};

}  // namespace gridq::live
