// What a task is charged for the cores that it keeps from later ones: by the price that each
// resource has learned, or by a fixed rule.
#pragma once

#include "agents/average.hpp"
#include "broker/placement/placement.hpp"

namespace gridq {

class Prices {
 public:
  /// With a factor it uses the fixed rule.
  explicit Prices(std::optional<double> fixed_factor) : fixed_factor_(fixed_factor) {}

  void on_result(const ResourceView& resource, double price, Time now);
  /// A task with a deadline has ended in time, or its deadline has passed.
  void on_deadline(bool passed) { misses_.add(passed ? 1 : 0); }

  struct Use {
    /// Cores times run time.
    Duration core_time;
    /// The threads that are there or wait for it, per core.
    double crowd = 0;
    /// The resource's, as a share of the mean.
    double speed = 1;
    /// The task's run time where it is fastest, in which its slowdown is counted.
    Duration shortest;
    bool has_deadline = false;
  };

  /// As the wait that would be as bad for the task itself.
  Duration charge(const ResourceView& resource, const Use& use, Time now) const;

 private:
  struct Quote {
    double price = 0;
    Time heard;
    /// Between results, in seconds.
    Average gap{0.02};
    bool known = false;
  };

  /// Per core-second, in seconds.
  double rate_for(const ResourceView& resource, const Use& use, Time now) const;

  std::optional<double> fixed_factor_;
  std::vector<Quote> quotes_;
  Average misses_{0.002};
};

/// The danger that a task which needs about `service` overruns `time_left`, as a wait that would be
/// as bad. `shortest` is as in a `Prices::Use`.
Duration risk_of(Duration service, Duration time_left, Duration shortest);

}  // namespace gridq
