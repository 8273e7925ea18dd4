#include "live/executors/process/memory_meter.hpp"

#include <algorithm>

#include "live/system/processes.hpp"

namespace gridq::live {
namespace {

// Between these, a look follows after a quarter of the job's age.
constexpr Duration shortest_pause{0.02};
constexpr Duration longest_pause{5};

}  // namespace

void MemoryMeter::start(pid_t leader) {
  const Time now = clock_.now();
  watched_[leader] = {.started = now, .looked = now, .next_look = now + shortest_pause};
  look_.ring_by(now + shortest_pause);
}

void MemoryMeter::look() {
  const Time now = clock_.now();
  for (auto& [leader, job] : watched_) {
    if (job.next_look <= now) {
      job.next_look = now + std::clamp((now - job.started) / 4, shortest_pause, longest_pause);
      // One that has just ended shows nothing.
      if (const Bytes resident = resident_in(tree_of(leader)); resident > Bytes{}) {
        job.byte_seconds += resident.real() * (now - std::exchange(job.looked, now)).value();
        job.latest = resident;
        job.highest = std::max(job.highest, resident);
      }
    }
    look_.ring_by(job.next_look);
  }
}

Bytes MemoryMeter::latest(pid_t leader) const {
  const auto found = watched_.find(leader);
  return found == watched_.end() ? Bytes{} : found->second.latest;
}

MemoryMeter::Reading MemoryMeter::stop(pid_t leader) {
  const auto found = watched_.extract(leader);
  if (!found || found.mapped().latest == Bytes{}) {
    return {};
  }
  const Watched& job = found.mapped();
  const Time now = clock_.now();
  const double byte_seconds = job.byte_seconds + job.latest.real() * (now - job.looked).value();
  return {Bytes{static_cast<std::uint64_t>(byte_seconds / (now - job.started).value())},
          job.highest};
}

}  // namespace gridq::live
