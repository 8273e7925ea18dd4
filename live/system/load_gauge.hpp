// How busy the whole machine is, as `iostat` and `free` would show it.
#pragma once

#include "live/system/file.hpp"
#include "messages/agent.hpp"

namespace gridq::live {

class LoadGauge {
 public:
  /// Reads /proc beneath `root`.
  explicit LoadGauge(fs::path root = "/");

  /// The CPUs' use is the mean since the reading before. It reads at most once a second.
  MachineLoad read(Time now);

 private:
  struct Ticks {
    double all = 0;
    double idle = 0;
  };

  Ticks ticks() const;
  double memory_in_use() const;

  fs::path root_;
  Ticks ticks_;
  std::optional<Time> read_at_;
  MachineLoad load_;
};

}  // namespace gridq::live
