#include "live/executors/process/cgroups.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/strings.hpp"

namespace gridq::live {
namespace {

/// Both versions' default, in microseconds.
constexpr long period = 100'000;
constexpr long least_quota = 1000;

constexpr std::string_view group_prefix = "gridq-";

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

/// Closed if the group is gone, or another has it locked.
File try_lock_group(const fs::path& folder) {
  File group{::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  return group && ::flock(group.descriptor(), LOCK_EX | LOCK_NB) == 0 ? std::move(group) : File{};
}

void remove_if_unlocked(const fs::path& folder) {
  if (const File held = try_lock_group(folder)) {
    remove_group(folder);
  }
}

}  // namespace

std::optional<fs::path> Cgroups::home(const Hardware& hardware) {
  const std::optional<fs::path> v1 = hardware.own_cgroup("cpu");
  const std::optional<fs::path> v2 = v1 ? std::nullopt : hardware.own_cgroup("");
  // An agent that restarts in its own process is in the leaf that it made before.
  std::error_code absent;
  if (v2 && fs::exists(v2->parent_path() / fmt::format("{}{}", group_prefix, ::getpid()), absent)) {
    return v2->parent_path();
  }
  return v1 ? v1 : v2;
}

std::unique_ptr<Cgroups> Cgroups::create(const Hardware& hardware, std::size_t lanes) {
  const bool v2 = !hardware.own_cgroup("cpu");
  const std::optional<fs::path> own = home(hardware);
  if (!own || (v2 && !enable_v2(*own))) {
    return nullptr;
  }
  remove_abandoned(*own);
  // An agent in another pid namespace may have the same id, or remove a group before it is locked.
  const std::string name = fmt::format("{}{}", group_prefix, ::getpid());
  for (const std::string& suffix : {std::string{}, '-' + random_token()}) {
    try {
      return std::make_unique<Cgroups>(*own / (name + suffix), v2, lanes);
    } catch (const std::system_error&) {
      remove_if_unlocked(*own / (name + suffix));
    }
  }
  return nullptr;
}

void Cgroups::remove_abandoned(const fs::path& home) {
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator{home, absent}) {
    const std::string name = entry.path().filename();
    const auto agent =
        name.starts_with(group_prefix) ? parse_number<pid_t>(split(name, '-')[1]) : std::nullopt;
    // Agents of version 0.1 hold no lock.
    if (agent && !fs::exists(fmt::format("/proc/{}", *agent), absent)) {
      remove_if_unlocked(entry.path());
    }
  }
}

Cgroups::Cgroups(fs::path folder, bool v2, std::size_t lanes)
    : folder_(std::move(folder)), v2_(v2) {
  fs::create_directory(folder_);
  lock_ = try_lock_group(folder_);
  if (!lock_) {
    throw_errno("cannot lock " + folder_.string());
  }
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
  remove_abandoned(folder_.parent_path());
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
