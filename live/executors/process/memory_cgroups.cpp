#include "live/executors/process/memory_cgroups.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "live/executors/process/cgroups.hpp"
#include "live/system/processes.hpp"

namespace gridq::live {

MemoryCgroup::MemoryCgroup(fs::path folder, bool v2, Bytes limit)
    : folder_(std::move(folder)), v2_(v2) {
  fs::create_directory(folder_);
  const std::string bytes = std::to_string(limit.value());
  // Without O_CREAT, so that a folder which is no cgroup takes no limit.
  File{folder_ / (v2 ? "memory.max" : "memory.limit_in_bytes"), O_WRONLY}.write(bytes);
  // These are missing where the kernel does not count swap.
  try_write(folder_ / (v2 ? "memory.swap.max" : "memory.memsw.limit_in_bytes"), v2 ? "0" : bytes);
  try_write(folder_ / (v2 ? "memory.oom.group" : "memory.swappiness"), v2 ? "1" : "0");
  entrance_ = File{folder_ / "cgroup.procs", O_WRONLY};
}

MemoryCgroup::~MemoryCgroup() { ::rmdir(folder_.c_str()); }

bool MemoryCgroup::has_killed() const {
  const std::string events =
      read_if_there(folder_ / (v2_ ? "memory.events" : "memory.oom_control")).value_or("");
  return number_after(events, "oom_kill ").value_or(0) > 0;
}

MemoryCgroups::MemoryCgroups(const Hardware& hardware)
    : v2_(!hardware.own_cgroup("memory")),
      home_(v2_ ? Cgroups::home(hardware) : hardware.own_cgroup("memory")) {
  if (home_) {
    Cgroups::remove_abandoned(*home_);
  }
}

std::unique_ptr<MemoryCgroup> MemoryCgroups::make(Ticket ticket, Bytes limit) const {
  // Under v2 this works only where `Cgroups::create` has moved the agent into a leaf.
  if (!home_ || (v2_ && !try_write(*home_ / "cgroup.subtree_control", "+memory"))) {
    return nullptr;
  }
  const fs::path folder =
      *home_ / fmt::format("gridq-{}-{:016x}", ::getpid(), static_cast<std::uint64_t>(ticket));
  try {
    return std::make_unique<MemoryCgroup>(folder, v2_, limit);
  } catch (const std::system_error&) {
    ::rmdir(folder.c_str());
    return nullptr;
  }
}

}  // namespace gridq::live
