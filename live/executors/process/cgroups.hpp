// A cgroup for each lane of jobs, beneath this process's own.
#pragma once

#include <memory>
#include <vector>

#include "live/system/machine.hpp"

namespace gridq::live {

class Cgroups {
 public:
  /// Null unless the CPU controller of cgroup v2 is delegated here, or that of v1 can be written.
  static std::unique_ptr<Cgroups> create(const Hardware& hardware, std::size_t lanes);
  /// Where an agent makes its groups. Ask before `create`, which can move this process.
  static std::optional<fs::path> home(const Hardware& hardware);
  /// Removes the empty groups there whose agents are gone.
  static void remove_abandoned(const fs::path& home);

  Cgroups(fs::path folder, bool v2, std::size_t lanes);
  ~Cgroups();

  std::string_view name() const { return v2_ ? "cgroup v2" : "cgroup v1"; }
  void grow_to(std::size_t lanes);
  /// A new process joins the lane by writing 0 to this.
  int entrance(std::size_t lane) const { return lanes_[lane].entrance.descriptor(); }
  void move(pid_t process, std::size_t lane) const;

  /// `weight` is at most 1. `cap` is in cores.
  void set(std::size_t lane, double weight, std::optional<double> cap);

 private:
  struct Lane {
    fs::path folder;
    File entrance;
    long weight = 0;
    /// An agent that restarts finds its lanes with any.
    long quota = 0;
  };

  fs::path folder_;
  /// Tells agents in other pid namespaces, to which its name says nothing, that it is in use.
  File lock_;
  bool v2_;
  std::vector<Lane> lanes_;
};

}  // namespace gridq::live
