// What this process can find out about the machine that it runs on.
#pragma once

#include <sched.h>

#include <array>
#include <set>

#include "live/system/file.hpp"

namespace gridq::live {

std::string host_name();
/// `GRIDQ_MACHINE`, or else the host name.
std::string machine_name();
/// Whether a config's `machine` names this one.
bool is_this_machine(std::string_view name);
/// Equal for processes that see the same files. `GRIDQ_MACHINE` overrides it.
std::string machine_id();
std::string user_name();
/// Seconds since 1970. It can jump, so it times only what has to outlast a reboot.
double wall_clock();
/// Seconds since the boot that `boot_id` names.
double uptime();
const std::string& boot_id();
std::uint64_t random_number();
/// 128 random bits in hexadecimal.
std::string random_token();

/// Room for 8,192 CPUs.
using CpuMask = std::array<cpu_set_t, 8>;

/// Reads /proc and /sys beneath `root`.
class Hardware {
 public:
  explicit Hardware(fs::path root = "/") : root_(std::move(root)) {}

  /// 0 is this process.
  static std::set<unsigned> allowed_cpus(pid_t process = 0);

  /// Whole cores, not hardware threads, among `cpus` and within any cgroup quota.
  std::uint32_t cores(const std::set<unsigned>& cpus) const;
  /// The tightest cgroup quota, in cores, or infinity.
  double cpu_quota() const;
  Bytes memory() const;

  /// This process's group in a cgroup v1 hierarchy, or with no controller in the v2 one.
  std::optional<fs::path> own_cgroup(std::string_view controller) const;

 private:
  std::vector<fs::path> cgroup_lineage(std::string_view controller) const;

  fs::path root_;
};

}  // namespace gridq::live
