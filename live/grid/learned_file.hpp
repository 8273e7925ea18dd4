// Keeps what a live agent has learned across its restarts.
#pragma once

#include "live/system/disk_threads.hpp"
#include "live/system/file.hpp"
#include "router/linked_agent.hpp"

namespace gridq::live {

class LearnedFile {
 public:
  /// Loads `file`, or the agent's trained state (`[policy] learned`) if that is newer. A damaged
  /// `file` is set aside; a damaged trained state is an InputError. Whenever `taught` appears, it
  /// takes the place of what the agent knows.
  LearnedFile(Loop& loop, LinkedAgent& agent, fs::path file, fs::path taught);

  /// The agent may have learned something. An idle one is never woken to save.
  void on_activity();
  /// Before a client is served, so that an idle broker places its next job as it was taught.
  void on_request();
  /// Waits for the disk.
  void save();

 private:
  void load_trained(const fs::path& trained);
  void load_own();
  void take_taught();
  void start_saving();

  Clock& clock_;
  DiskThreads disk_;
  DiskQueue saves_{disk_};
  LinkedAgent& agent_;
  fs::path file_;
  fs::path taught_;
  Time looked_;
  std::string saved_;
  Alarm save_{clock_, [this] { start_saving(); }};
  Alarm look_{clock_, [this] { take_taught(); }};
};

}  // namespace gridq::live
