// The resources that one broker has a path to, as the config has them. No agent sees this.
#pragma once

#include "broker/roster.hpp"
#include "sim/workload/source.hpp"

namespace gridq::sim {

/// How many times faster than its speed says the workload's jobs run on a resource with these tags.
double speedup_on(const WorkloadConfig& workload, const std::vector<std::string>& tags);

class Reach {
 public:
  void add(const std::string& name, const Capacity& capacity, Speed speed);

  /// Of the resource that is fastest for the job; none if no resource could ever run it.
  std::optional<Speed> best_speed(const WorkloadConfig& workload, const Arrival& arrival) const;

 private:
  struct Machine {
    ResourceView resource;
    Speed speed;
  };

  using Kind = std::tuple<Speed, Needs, std::vector<std::string>>;

  /// One of each kind, the fastest first.
  std::map<Kind, Machine, std::greater<>> kinds_;
  std::map<std::string, Machine, std::less<>> by_name_;
};

}  // namespace gridq::sim
