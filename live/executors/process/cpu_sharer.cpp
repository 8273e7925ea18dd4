#include "live/executors/process/cpu_sharer.hpp"

#include <algorithm>
#include <cmath>
#include <csignal>

#include "live/system/processes.hpp"
#include "resource/divide_cores.hpp"

namespace gridq::live {
namespace {

constexpr Duration turn{0.02};
constexpr Duration between_looks{0.1};
constexpr Duration between_quotas{5};
constexpr Duration between_own_readings{2};
constexpr unsigned looks_to_sleep = 3;
constexpr double most_credit = 5;

}  // namespace

bool CpuSharer::Job::awake() const { return looks_asleep < looks_to_sleep; }

void CpuSharer::add(pid_t leader, std::size_t lane, std::uint32_t threads) {
  jobs_[leader] = {lane, threads};
}

void CpuSharer::move(pid_t leader, std::size_t lane) {
  const auto job = jobs_.find(leader);
  if (job == jobs_.end()) {
    return;
  }
  job->second.lane = lane;
  if (setup_.cgroups) {
    setup_.cgroups->grow_to(lane + 1);
    for (const pid_t process : tree_of(leader)) {
      setup_.cgroups->move(process, lane);
    }
  }
}

void CpuSharer::remove(pid_t leader) {
  if (auto job = jobs_.extract(leader)) {
    set_stopped(leader, job.mapped(), false);
  }
}

Duration CpuSharer::held_back(pid_t leader) const {
  const auto job = jobs_.find(leader);
  return job == jobs_.end() ? Duration{} : turn * static_cast<double>(job->second.turns_missed);
}

void CpuSharer::apportion(std::span<const Allotment> lanes) {
  lanes_.assign(lanes.begin(), lanes.end());
  if (clock_.now() >= next_quota_) {
    next_quota_ = clock_.now() + between_quotas;
    quota_ = setup_.quota();
  }
  if (setup_.cgroups) {
    setup_.cgroups->grow_to(lanes.size() + 1);  // Replicas may start in the next.
    set_cgroups();
  }
  if (needs_caps()) {
    tick_.ring_by(clock_.now() + (setup_.cgroups ? between_looks : turn));
  }
}

bool CpuSharer::quota_is_contested() const {
  return quota_ < static_cast<double>(setup_.processors) &&
         std::ranges::count_if(lanes_, [](const Allotment& lane) { return lane.threads > 0; }) > 1;
}

bool CpuSharer::needs_caps() const {
  if (setup_.cgroups && quota_is_contested()) {
    return true;
  }
  const auto is_busy = [](const Allotment& lane) { return lane.threads > 0; };
  const auto is_short = [](const Allotment& lane) { return lane.cores + 1e-9 < lane.threads; };
  const bool kernel_divides = setup_.cgroups || std::ranges::count_if(lanes_, is_busy) == 1;
  const bool has_spare_processors = setup_.cores < setup_.processors;
  return std::ranges::any_of(lanes_, is_short) &&
         (setup_.allocation == Allocation::reservation || has_spare_processors || !kernel_divides);
}

std::vector<Allotment> CpuSharer::divide_among_awake(double cores) const {
  std::vector<Allotment> awake(lanes_.size());
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    awake[i].share = lanes_[i].share;
  }
  for (const auto& [leader, job] : jobs_) {
    awake[job.lane].threads += job.awake() ? job.threads : 0;
  }
  divide_cores(cores, setup_.allocation, awake);
  return awake;
}

void CpuSharer::measure_own_use() {
  if (const Duration span = clock_.now() - own_time_read_; span >= between_own_readings) {
    own_time_read_ = clock_.now();
    const std::clock_t before = std::exchange(own_time_, std::clock());
    const double used = static_cast<double>(own_time_ - before) / CLOCKS_PER_SEC;
    // In whole hundredths, since each change of a cap gives its lane a fresh period.
    own_use_ = std::round(100 * used / span.value()) / 100;
  }
}

void CpuSharer::tick() {
  if (!needs_caps()) {
    for (auto& [leader, job] : jobs_) {
      set_stopped(leader, job, false);
      job.looks_asleep = 0;
    }
    return;
  }
  if (clock_.now() >= next_look_) {
    next_look_ = clock_.now() + between_looks * 0.9;
    for (auto& [leader, job] : jobs_) {
      if (!job.stopped) {
        job.looks_asleep = tree_wants_cpu(leader) ? 0 : job.looks_asleep + 1;
      }
    }
  }
  measure_own_use();
  setup_.cgroups ? set_cgroups() : take_turns();
  tick_.ring_by(clock_.now() + (setup_.cgroups ? between_looks : turn));
}

void CpuSharer::set_cgroups() {
  const double largest = std::ranges::max(lanes_, {}, &Allotment::share).share;
  const std::vector<Allotment> awake =
      needs_caps() ? divide_among_awake(usable_cores()) : std::vector<Allotment>{};
  const bool contested = quota_is_contested();
  double unclaimed = quota_for_jobs();
  for (const Allotment& lane : awake) {
    unclaimed -= lane.cores;
  }
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    std::optional<double> cap;
    if (!awake.empty() && awake[i].cores + 1e-9 < awake[i].threads) {
      cap = awake[i].cores;
    } else if (contested && awake[i].threads > 0) {
      cap = awake[i].cores + unclaimed;  // It may run more threads than it declared.
    }
    // An empty lane keeps its last settings, which spares a stream of short jobs the writes.
    if (lanes_[i].threads > 0) {
      setup_.cgroups->set(i, largest > 0 ? lanes_[i].share / largest : 1, cap);
    }
  }
}

/// The jobs that are owed most get the cores for one turn.
void CpuSharer::take_turns() {
  std::uint32_t free_cores = setup_.cores;
  const std::vector<Allotment> awake = divide_among_awake(free_cores);
  std::vector<std::pair<const pid_t, Job>*> by_credit;
  for (auto& entry : jobs_) {
    Job& job = entry.second;
    if (job.awake()) {
      job.credit =
          std::min(job.credit + awake[job.lane].cores / awake[job.lane].threads, most_credit);
      by_credit.push_back(&entry);
    }
  }
  std::ranges::stable_sort(by_credit, std::greater{},
                           [](auto* entry) { return entry->second.credit; });
  for (auto* entry : by_credit) {
    Job& job = entry->second;
    const bool may_run = job.credit > 0 || setup_.allocation == Allocation::provisioning;
    const bool runs = may_run && job.threads <= free_cores;
    if (runs) {
      free_cores -= job.threads;
      job.credit = std::max(job.credit - 1, -most_credit);
    }
    job.turns_missed += runs ? 0 : 1;
    set_stopped(entry->first, job, !runs);
  }
}

void CpuSharer::set_stopped(pid_t leader, Job& job, bool stopped) {
  if (std::exchange(job.stopped, stopped) != stopped) {
    ::kill(-leader, stopped ? SIGSTOP : SIGCONT);
  }
}

}  // namespace gridq::live
