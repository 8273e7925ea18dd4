// Holds running jobs to their lanes' shares.
//
// The kernel's weights divide only a hardware thread that jobs contend for. So they do it all only
// if the resource has a core for every such thread, and no quota. Otherwise each lane is capped at
// its cores, by a cgroup quota or by stopping and continuing its jobs. Jobs that are asleep are
// left out of that division, so that they keep no core from the others.
#pragma once

#include <ctime>
#include <map>

#include "agents/alarm.hpp"
#include "agents/config/settings.hpp"
#include "live/executors/process/cgroups.hpp"
#include "resource/executor.hpp"

namespace gridq::live {

class CpuSharer {
 public:
  struct Setup {
    std::uint32_t cores = 1;
    /// The hardware threads that jobs can run on.
    std::size_t processors = 1;
    /// In cores, of the cgroups that the agent is in.
    std::function<double()> quota;
    Allocation allocation{};
    /// May be null.
    std::unique_ptr<Cgroups> cgroups;
  };

  CpuSharer(Clock& clock, Setup setup) : clock_(clock), setup_(std::move(setup)) {}

  std::string_view method() const {
    return setup_.cgroups ? setup_.cgroups->name() : "stop and continue";
  }
  int entrance(std::size_t lane) const {
    return setup_.cgroups ? setup_.cgroups->entrance(lane) : -1;
  }

  /// A job goes by the process that leads its group.
  void add(pid_t leader, std::size_t lane, std::uint32_t threads);
  void move(pid_t leader, std::size_t lane);
  /// Lets the job run freely, so that it can end.
  void remove(pid_t leader);
  /// How long it has been stopped while it wanted a core. The kernel counts that as no wait.
  Duration held_back(pid_t leader) const;
  void apportion(std::span<const Allotment> lanes);

 private:
  struct Job {
    std::size_t lane = 0;
    std::uint32_t threads = 1;
    unsigned looks_asleep = 0;
    bool stopped = false;
    /// In turns: what it is owed.
    double credit = 0;
    std::uint64_t turns_missed = 0;

    bool awake() const;
  };

  bool needs_caps() const;
  /// The agent's own work comes out of the quota too, and would all be the largest lane's loss.
  double quota_for_jobs() const { return std::max(quota_ - own_use_, quota_ / 4); }
  double usable_cores() const { return std::min<double>(setup_.cores, quota_for_jobs()); }
  void measure_own_use();
  /// Then what one lane takes beyond its part, on whichever processor, the others lose.
  bool quota_is_contested() const;
  std::vector<Allotment> divide_among_awake(double cores) const;
  void tick();
  void set_cgroups();
  void take_turns();
  static void set_stopped(pid_t leader, Job& job, bool stopped);

  Clock& clock_;
  Setup setup_;
  std::map<pid_t, Job> jobs_;
  std::vector<Allotment> lanes_;
  double quota_ = setup_.quota();
  /// In cores, since the last measurement.
  double own_use_ = 0;
  std::clock_t own_time_ = 0;
  Time own_time_read_;
  Time next_quota_;
  Time next_look_;
  Alarm tick_{clock_, [this] { tick(); }};
};

}  // namespace gridq::live
