#include "live/executors/process/cgroups.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"

namespace gridq::live {
namespace {

/// Both versions' default, in microseconds.
constexpr long period = 100'000;
constexpr long least_quota = 1000;

std::string folder_name(pid_t agent) { return fmt::format("gridq-{}", agent); }

bool mentions_cpu(const fs::path& file) {
  const std::string controllers = read_if_there(file).value_or("");
  return std::ranges::count(split(trim(controllers), ' '), "cpu") > 0;
}

/// In v2 a group with processes cannot pass the controller on, so the agent and its supervisor move
/// into a leaf. If anything else lives in the group, it is not ours to rearrange.
bool enable_v2(const fs::path& own) {
  if (mentions_cpu(own / "cgroup.subtree_control")) {
    return true;
  }
  const std::string members = read_if_there(own / "cgroup.procs").value_or("");
  const auto is_ours = [](std::string_view line) {
    return parse_number<pid_t>(line) == ::getpid() || parse_number<pid_t>(line) == ::getppid();
  };
  std::error_code denied;
  if (!mentions_cpu(own / "cgroup.controllers") ||
      !std::ranges::all_of(split_lines(members), is_ours) ||
      (fs::create_directory(own / "agent", denied), denied)) {
    return false;
  }
  for (const std::string_view member : split_lines(members)) {
    try_write(own / "agent/cgroup.procs", member);
  }
  return try_write(own / "cgroup.subtree_control", "+cpu");
}

void remove_group(const fs::path& folder) {
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder, absent}) {
    ::rmdir(entry.path().c_str());
  }
  ::rmdir(folder.c_str());
}

/// An agent that was killed together with its supervisor has left its groups behind.
void remove_abandoned_groups(const fs::path& own) {
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator{own, absent}) {
    const std::string name = entry.path().filename();
    const auto agent = parse_number<pid_t>(std::string_view{name}.substr(name.find('-') + 1));
    if (agent && name == folder_name(*agent) && !fs::exists(fmt::format("/proc/{}", *agent))) {
      remove_group(entry.path());
    }
  }
}

}  // namespace

std::unique_ptr<Cgroups> Cgroups::create(const Hardware& hardware, std::size_t lanes) {
  const std::optional<fs::path> v1 = hardware.own_cgroup("cpu");
  const std::optional<fs::path> own = v1 ? v1 : hardware.own_cgroup("");
  if (!own || (!v1 && !enable_v2(*own))) {
    return nullptr;
  }
  remove_abandoned_groups(*own);
  const fs::path folder = *own / folder_name(::getpid());
  try {
    return std::make_unique<Cgroups>(folder, !v1, lanes);
  } catch (const std::system_error&) {
    remove_group(folder);
    return nullptr;
  }
}

void Cgroups::remove_those_of(const Hardware& hardware, pid_t agent) {
  for (const std::string_view controller : {"cpu", ""}) {
    if (const std::optional<fs::path> own = hardware.own_cgroup(controller)) {
      remove_group(*own / folder_name(agent));
    }
  }
}

Cgroups::Cgroups(fs::path folder, bool v2, std::size_t lanes)
    : folder_(std::move(folder)), v2_(v2) {
  fs::create_directory(folder_);
  if (v2_ && !try_write(folder_ / "cgroup.subtree_control", "+cpu")) {
    throw_errno("cannot enable the CPU controller");
  }
  grow_to(lanes);
}

void Cgroups::grow_to(std::size_t lanes) {
  while (lanes_.size() < lanes) {
    const fs::path lane = folder_ / fmt::format("lane-{}", lanes_.size());
    fs::create_directory(lane);
    // Moving one thread, which `tasks` does, spares v1 a lock on every process of the machine.
    lanes_.push_back({lane, File{lane / (v2_ ? "cgroup.procs" : "tasks"), O_WRONLY}});
  }
}

Cgroups::~Cgroups() {
  remove_group(folder_);
  remove_abandoned_groups(folder_.parent_path());
}

void Cgroups::move(pid_t process, std::size_t lane) const {
  try_write(lanes_[lane].folder / "cgroup.procs", std::to_string(process));
}

void Cgroups::set(std::size_t lane, double weight, std::optional<double> cap) {
  Lane& group = lanes_[lane];
  const long scaled = std::max(std::lround(weight * 10'000), 2L);
  if (std::exchange(group.weight, scaled) != scaled) {
    try_write(group.folder / (v2_ ? "cpu.weight" : "cpu.shares"), std::to_string(scaled));
  }
  const long quota = cap ? std::max(std::lround(*cap * period), least_quota) : -1;
  if (std::exchange(group.quota, quota) != quota) {
    try_write(group.folder / (v2_ ? "cpu.max" : "cpu.cfs_quota_us"),
              v2_ && !cap ? "max" : std::to_string(quota));
  }
}

}  // namespace gridq::live
