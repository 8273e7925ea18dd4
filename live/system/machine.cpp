#include "live/system/machine.hpp"

#include <fmt/core.h>
#include <pwd.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <limits>

#include "base/strings.hpp"

namespace gridq::live {
namespace {

/// The nth word of a file, if it is a positive number. "max" and -1 both mean no limit.
std::optional<double> limit_in(const fs::path& file, std::size_t position = 0) {
  const std::string text = read_if_there(file).value_or("");
  const std::vector<std::string_view> words = split(trim(text), ' ');
  const auto number =
      position < words.size() ? parse_number<double>(words[position]) : std::nullopt;
  return number > 0 ? number : std::nullopt;
}

bool lists(std::string_view list, std::string_view word) {
  return std::ranges::count(split(list, ','), word) > 0;
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string machine_name() {
  const char* const chosen = std::getenv("GRIDQ_MACHINE");
  return chosen != nullptr ? chosen : host_name();
}

bool is_this_machine(std::string_view name) {
  const std::string own = machine_name();
  const auto first_label = [](std::string_view full) { return full.substr(0, full.find('.')); };
  return name.empty() || name == "localhost" || name == own || name == first_label(own) ||
         first_label(name) == own;
}

std::string machine_id() {
  if (const char* const chosen = std::getenv("GRIDQ_MACHINE")) {
    return chosen;
  }
  // Cloned machines share an id and containers may share a name, but seldom both.
  return fmt::format("{} {}", host_name(), trim(read_if_there("/etc/machine-id").value_or("")));
}

std::string user_name() {
  const passwd* const entry = ::getpwuid(::geteuid());
  return entry != nullptr ? entry->pw_name : fmt::format("uid{}", ::geteuid());
}

double wall_clock() {
  return std::chrono::duration<double>{std::chrono::system_clock::now().time_since_epoch()}.count();
}

double uptime() {
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

const std::string& boot_id() {
  static const std::string id =
      read_if_there("/proc/sys/kernel/random/boot_id").value_or(random_token()).substr(0, 36);
  return id;
}

std::uint64_t random_number() {
  std::uint64_t number = 0;
  if (::getentropy(&number, sizeof(number)) != 0) {
    throw_errno("cannot get random bytes");
  }
  return number;
}

std::string random_token() {
  return fmt::format("{:016x}{:016x}", random_number(), random_number());
}

std::set<unsigned> Hardware::allowed_cpus(pid_t process) {
  CpuMask mask{};
  ::sched_getaffinity(process, sizeof(mask), mask.data());
  std::set<unsigned> cpus;
  for (unsigned cpu = 0; cpu < 8 * sizeof(mask); ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof(mask), mask.data())) {
      cpus.insert(cpu);
    }
  }
  return cpus;
}

std::uint32_t Hardware::cores(const std::set<unsigned>& cpus) const {
  std::set<std::string> sibling_lists;
  for (const unsigned cpu : cpus) {
    const auto file =
        fmt::format("sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu);
    sibling_lists.insert(read_if_there(root_ / file).value_or(file));
  }
  const double cores = std::min(static_cast<double>(sibling_lists.size()), std::ceil(cpu_quota()));
  return static_cast<std::uint32_t>(std::max(cores, 1.0));
}

double Hardware::cpu_quota() const {
  double cores = std::numeric_limits<double>::infinity();
  const auto hold_to = [&](std::optional<double> quota, std::optional<double> period) {
    cores = quota && period ? std::min(cores, *quota / *period) : cores;
  };
  for (const fs::path& group : cgroup_lineage("cpu")) {
    hold_to(limit_in(group / "cpu.cfs_quota_us"), limit_in(group / "cpu.cfs_period_us"));
    hold_to(limit_in(group / "cpu.max"), limit_in(group / "cpu.max", 1));
  }
  return cores;
}

Bytes Hardware::memory() const {
  double bytes =
      static_cast<double>(::sysconf(_SC_PHYS_PAGES)) * static_cast<double>(::sysconf(_SC_PAGESIZE));
  for (const fs::path& group : cgroup_lineage("memory")) {
    for (const char* const file : {"memory.limit_in_bytes", "memory.max"}) {
      bytes = std::min(bytes, limit_in(group / file).value_or(bytes));
    }
  }
  return Bytes{static_cast<std::uint64_t>(bytes)};
}

std::optional<fs::path> Hardware::own_cgroup(std::string_view controller) const {
  const std::string text = read_if_there(root_ / "proc/self/cgroup").value_or("");
  for (const std::string_view line : split_lines(text)) {
    // NUMBER:CONTROLLERS:PATH. Each v1 hierarchy is mounted under each of its controllers' names.
    const std::vector<std::string_view> fields = split(line, ':');
    if (fields.size() >= 3 && lists(fields[1], controller)) {
      const fs::path path{line.substr(fields[0].size() + fields[1].size() + 2)};
      const fs::path mount = root_ / "sys/fs/cgroup" / controller;
      return path == "/" ? mount : mount / path.relative_path();
    }
  }
  return std::nullopt;
}

/// The groups whose limits bind this process.
std::vector<fs::path> Hardware::cgroup_lineage(std::string_view controller) const {
  std::vector<fs::path> groups;
  std::optional<fs::path> own = own_cgroup(controller);
  own = own ? own : own_cgroup("");
  for (fs::path group = own.value_or(root_); group != root_ && group != group.parent_path();
       group = group.parent_path()) {
    groups.push_back(group);
  }
  return groups;
}

}  // namespace gridq::live
