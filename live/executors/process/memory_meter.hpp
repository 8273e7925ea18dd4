// The kernel keeps only a process's peak of memory, so the mean comes from looking now and then.
#pragma once

#include <sys/types.h>

#include <map>

#include <span>
#include <vector>
#include "agents/alarm.hpp"

namespace gridq::live {

class MemoryMeter {
 public:
  /// Both are 0 for a job that ended before the first look.
  struct Reading {
    Bytes mean;
    Bytes highest;
  };

  /// Gives the processes of each of those jobs.
  using Members = std::function<std::vector<std::vector<pid_t>>(std::span<const pid_t> leaders)>;

  MemoryMeter(Clock& clock, Members members) : clock_(clock), members_(std::move(members)) {}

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
  Members members_;
  std::map<pid_t, Watched> watched_;
  Alarm look_{clock_, [this] { look(); }};
};

}  // namespace gridq::live
