// A cgroup for each task that has a memory limit, beneath this process's own.
#pragma once

#include "live/system/machine.hpp"
#include "messages/ids.hpp"

namespace gridq::live {

class MemoryCgroup {
 public:
  /// Throws a std::system_error if the kernel does not take the limit.
  MemoryCgroup(fs::path folder, bool v2, Bytes limit);
  MemoryCgroup(const MemoryCgroup&) = delete;
  MemoryCgroup& operator=(const MemoryCgroup&) = delete;
  ~MemoryCgroup();

  /// A new process joins by writing 0 to this.
  int entrance() const { return entrance_.descriptor(); }
  /// Under v2 a process is in one group only, so it cannot be in a lane's too.
  bool excludes_lanes() const { return v2_; }
  /// Whether the kernel has killed a process in it for the limit.
  bool has_killed() const;

 private:
  fs::path folder_;
  bool v2_;
  File entrance_;
};

class MemoryCgroups {
 public:
  /// Before `Cgroups::create`, which can move this process.
  explicit MemoryCgroups(const Hardware& hardware);

  /// Null unless the memory controller of cgroup v2 is delegated here, or that of v1 can be
  /// written.
  std::unique_ptr<MemoryCgroup> make(Ticket ticket, Bytes limit) const;

 private:
  bool v2_;
  std::optional<fs::path> home_;
};

}  // namespace gridq::live
