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
  std::vector<pid_t> due;
  for (auto& [leader, job] : watched_) {
    // Looks that are nearly due come along, since finding the orphans costs the same for one job.
    const Duration pause = std::clamp((now - job.started) / 4, shortest_pause, longest_pause);
    if (job.next_look <= now + pause / 2) {
      job.next_look = now + pause;
      due.push_back(leader);
    }
    look_.ring_by(job.next_look);
  }
  const std::vector<std::vector<pid_t>> members = members_(due);
  for (std::size_t i = 0; i < due.size(); ++i) {
    Watched& job = watched_.at(due[i]);
    // One that has just ended shows nothing.
    if (const Bytes resident = resident_in(members[i]); resident > Bytes{}) {
      job.byte_seconds += resident.real() * (now - std::exchange(job.looked, now)).value();
      job.latest = resident;
      job.highest = std::max(job.highest, resident);
    }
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
