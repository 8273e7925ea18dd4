// What holds a task up on a resource besides this broker's own tasks: other brokers' jobs, and the
// queue of a batch system. Both are known only from results.
#pragma once

#include "agents/average.hpp"
#include "broker/placement/placement.hpp"

namespace gridq {

class OutsideLoad {
 public:
  void on_result(const ResourceView& resource, const Result& result, Time now);
  void on_started(const ResourceView& resource);
  /// A task was taken back after waiting there for so long.
  void on_withdrawn(const ResourceView& resource, Duration waited, Time now);

  /// For a task that would take `cpu` there. Old reports fade over `horizon`.
  Duration wait_at(const ResourceView& resource, Duration cpu, Duration horizon, Time now) const;
  /// How many threads the other brokers have there.
  double threads_at(const ResourceView& resource, Duration horizon, Time now) const;
  /// Since its last result.
  Duration silence_of(const ResourceView& resource, Time now) const;

 private:
  /// The threads of other brokers in one class.
  struct Others {
    std::size_t job_class = 0;
    Duration service;
    double latest = 0;
    Average usual{0.05};
  };

  struct AtResource {
    std::vector<Others> others;
    Time reported;
    Average queued{0.3};
    Duration held_up;
    Time held_up_at;
  };

  AtResource& at(const ResourceView& resource);

  std::vector<AtResource> resources_;
};

}  // namespace gridq
