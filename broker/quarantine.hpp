// Sets aside, for a while, a resource that fails jobs far more often than the others do.
#pragma once

#include <deque>

#include "broker/roster.hpp"

namespace gridq {

class Quarantine {
 public:
  explicit Quarantine(Roster& roster) : roster_(roster) {}

  /// An attempt has ended on the resource by itself, and is still counted in the roster.
  void on_outcome(ResourceState& resource, const Placed& attempt, bool failed, Time now);
  /// Takes back those whose time is up. Returns when the next one's is.
  Time review(Time now);

 private:
  struct Outcome {
    std::size_t resource = 0;
    JobId job{};
    bool failed = false;
    Time ended;
    Duration took;
  };

  struct Record {
    std::deque<Outcome> latest;
    /// How often it has been set aside without a clean record in between.
    unsigned relapses = 0;
  };

  /// The failures that count against a resource.
  struct Charge {
    unsigned failures = 0;
    /// From the first of them on.
    unsigned outcomes = 0;
    Time since = never;
    Duration longest;
  };

  bool fails_elsewhere(const Outcome& failure) const;
  Charge charge_against(const ResourceState& resource) const;
  double failure_rate_elsewhere(const ResourceState& resource, Time since) const;
  bool is_damning(const ResourceState& resource, const Charge& charge) const;
  bool another_does_better(const ResourceState& resource, const Charge& charge, Time now) const;
  bool has_room() const;
  void set_aside(ResourceState& resource, const Charge& charge, Time now);
  void pardon_the_blameless();
  void take_back(ResourceState& resource);

  Roster& roster_;
  std::vector<Record> records_;
  /// The latest of the whole grid.
  std::deque<Outcome> outcomes_;
  std::vector<ResourceState*> aside_;
};

}  // namespace gridq
