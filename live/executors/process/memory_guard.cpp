#include "live/executors/process/memory_guard.hpp"

#include <algorithm>

#include "live/system/processes.hpp"

namespace gridq::live {
namespace {

/// In bytes a second: about as fast as a process can touch new pages.
constexpr double fastest_growth = 2e9;
constexpr Duration shortest_guard_pause{0.05};
constexpr Duration longest_guard_pause{5};
/// So that looking takes a small part of a core, however many processes there are.
constexpr Duration guard_pause_per_process{0.002};
constexpr Duration pause_after_close_look{0.25};
/// The machine is short with less than this part of its memory available.
constexpr std::uint64_t reserved_fraction = 32;
constexpr Bytes largest_reserve{1'000'000'000};

struct MachineMemory {
  Bytes reserve;
  /// Beyond the reserve.
  Bytes spare{~0ULL};

  static MachineMemory read() {
    const std::string text = read_if_there("/proc/meminfo").value_or("");
    const auto total = number_after(text, "MemTotal:");
    const auto available = number_after(text, "MemAvailable:");
    if (!total || !available) {
      return {};
    }
    const Bytes reserve = std::min(Bytes{*total * 1024 / reserved_fraction}, largest_reserve);
    return {reserve, std::max(Bytes{*available * 1024}, reserve) - reserve};
  }
};

std::uint64_t count_kernel_kills() {
  return number_after(read_if_there("/proc/vmstat").value_or(""), "oom_kill ").value_or(0);
}

}  // namespace

MemoryGuard::MemoryGuard(Clock& clock, const ProcessTrees& trees, Bytes room, Events events)
    : clock_(clock),
      trees_(trees),
      room_(room),
      events_(std::move(events)),
      kernel_kills_(count_kernel_kills()) {}

void MemoryGuard::watch(pid_t leader, const Task& task) {
  tasks_[leader] = task;
  look_.ring_by(clock_.now() + shortest_guard_pause +
                guard_pause_per_process * static_cast<double>(tasks_.size()));
}

bool MemoryGuard::kernel_has_killed() {
  if (const std::uint64_t kills = count_kernel_kills();
      std::exchange(kernel_kills_, kills) != kills) {
    kernel_killed_ = clock_.now();
  }
  return clock_.now() - kernel_killed_ < longest_guard_pause;
}

void MemoryGuard::look() {
  if (tasks_.empty()) {
    return;
  }
  kernel_has_killed();
  std::vector<pid_t> leaders;
  leaders.reserve(tasks_.size());
  for (const auto& [leader, task] : tasks_) {
    leaders.push_back(leader);
  }
  const std::vector<std::vector<pid_t>> members = trees_.members(leaders);
  const auto measured_by = [&](Bytes (*measure)(std::span<const pid_t>)) {
    std::vector<MemoryUse> uses;
    for (std::size_t i = 0; i < leaders.size(); ++i) {
      const Task& task = tasks_.at(leaders[i]);
      uses.push_back({task.ticket, task.request, measure(members[i])});
    }
    return uses;
  };
  Duration least_pause = shortest_guard_pause;
  for (const std::vector<pid_t>& processes : members) {
    least_pause += guard_pause_per_process * static_cast<double>(processes.size());
  }
  // The quick measure counts shared pages and mapped files in full, which must not end a task.
  Bytes headroom = judge(leaders, measured_by(resident_in), false);
  if (headroom == Bytes{}) {
    headroom = judge(leaders, measured_by(unreclaimable_in), true);
    least_pause += headroom > Bytes{} ? pause_after_close_look : Duration{};
  }
  look_.ring_by(clock_.now() +
                std::max(least_pause, std::min(Duration{headroom.real() / fastest_growth},
                                               longest_guard_pause)));
}

Bytes MemoryGuard::judge(const std::vector<pid_t>& leaders, std::vector<MemoryUse> uses,
                         bool acts) {
  const MachineMemory machine = MachineMemory::read();
  const Bytes used = used_in_all(uses);
  Bytes headroom = std::min(room_ - std::min(used, room_), machine.spare);
  for (std::size_t i = 0; i < leaders.size(); ++i) {
    const Task task = tasks_.at(leaders[i]);
    if (task.limit > Bytes{} &&
        (uses[i].used > task.limit || (task.cgroup != nullptr && task.cgroup->has_killed()))) {
      if (acts) {
        forget(leaders[i]);
        events_.on_limit(uses[i]);
      }
      return {};
    }
    if (task.limit > Bytes{}) {
      headroom = std::min(headroom, task.limit - std::min(uses[i].used, task.limit));
    }
    uses[i].request = task.is_spared ? uses[i].used : task.request;
  }
  const MemoryUse* const furthest = acts ? furthest_over(uses) : nullptr;
  // Where other programs have taken the machine's memory, ending a small task would not help.
  if (furthest != nullptr &&
      (used > room_ || (machine.spare == Bytes{} && furthest->excess() > machine.reserve))) {
    forget(leaders[static_cast<std::size_t>(furthest - uses.data())]);
    events_.on_shortage(*furthest);
  }
  return headroom;
}

}  // namespace gridq::live
