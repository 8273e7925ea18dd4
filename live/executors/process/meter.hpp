// Measures what a replica's processes use, from /proc.
#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <unordered_map>

#include "messages/agent.hpp"

namespace gridq::live {

class Meter {
 public:
  explicit Meter(Time started) : read_(started) {}

  /// Since the last reading. `held_back` is how long they have been kept stopped in all.
  std::optional<Reading> read(std::span<const pid_t> processes, Duration held_back, Time now);

 private:
  Duration wait_since_last(std::span<const pid_t> processes);

  Time read_;
  Duration cpu_;
  Duration held_back_;
  /// How long each thread had waited for a core.
  std::unordered_map<pid_t, Duration> waits_;
};

}  // namespace gridq::live
