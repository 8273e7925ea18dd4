// The kernel keeps only a process's peak of memory, so the mean comes from looking now and then.
#pragma once

#include <sys/types.h>

#include <map>

#include "agents/alarm.hpp"

namespace gridq::live {

class MemoryMeter {
 public:
  /// Both are 0 for a job that ended before the first look.
  struct Reading {
    Bytes mean;
    Bytes highest;
  };

  explicit MemoryMeter(Clock& clock) : clock_(clock) {}

  /// Follows the process and its descendants.
  void start(pid_t leader);
  /// 0 before the first look.
  Bytes latest(pid_t leader) const;
  Reading stop(pid_t leader);

 private:
  struct Watched {
    Time started;
    Time looked;
    Time next_look;
    Bytes latest;
    Bytes highest;
    double byte_seconds = 0;
  };

  void look();

  Clock& clock_;
  std::map<pid_t, Watched> watched_;
  Alarm look_{clock_, [this] { look(); }};
};

}  // namespace gridq::live
