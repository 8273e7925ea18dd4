// What holds a task up on a resource besides this broker's own tasks: other brokers' jobs, and the
// queue of a batch system. Both are known only from results.
#pragma once

#include "agents/average.hpp"
#include "broker/placement/placement.hpp"

namespace gridq {

class OutsideLoad {
 public:
  void on_result(const Site& site, const Result& result, Time now);
  void on_started(const Site& site);
  /// A task was taken back after waiting there for so long.
  void on_withdrawn(const Site& site, Duration waited, Time now);

  /// For a task that would take `cpu` there. Old reports fade over `horizon`.
  Duration wait_at(const Site& site, Duration cpu, Duration horizon, Time now) const;
  /// Since its last result.
  Duration silence_of(const Site& site, Time now) const;

 private:
  /// The threads of other brokers in one class.
  struct Others {
    std::size_t job_class = 0;
    Duration service;
    double latest = 0;
    Average usual{0.05};
  };

  struct AtSite {
    std::vector<Others> others;
    Time reported;
    Average queued{0.3};
    Duration held_up;
    Time held_up_at;
  };

  AtSite& at(const Site& site);

  std::vector<AtSite> sites_;
};

}  // namespace gridq
