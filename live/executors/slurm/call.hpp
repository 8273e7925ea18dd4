// One run of a Slurm command, which never holds up the agent's loop.
#pragma once

#include <array>

#include "live/executors/slurm/commands.hpp"
#include "live/system/loop.hpp"

namespace gridq::live::slurm {

struct Answer {
  std::string out;
  /// Nothing after a success.
  std::optional<Failure> failure;
  /// What it said of that, on one line.
  std::string problem;
};

class Call {
 public:
  /// `on_answer` comes once, as an event of its own, and may destroy the call.
  Call(Loop& loop, const Words& command, Duration patience,
       std::function<void(const Answer&)> on_answer);
  /// Kills the command if it still runs.
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

 private:
  struct Channel {
    File reader;
    Loop::Watch watch;
    std::string text;
  };

  void start(Loop& loop, const Words& command);
  void read_some(Channel& channel);
  void on_closed();
  void give(Answer answer);

  std::string program_;
  std::function<void(const Answer&)> on_answer_;
  Timers timers_;
  pid_t process_ = 0;
  std::array<Channel, 2> channels_;
};

}  // namespace gridq::live::slurm
