// `peak-ewma`, the rule of Finagle's load balancer: the lowest product of response time and load.
// The response time jumps to each new peak, and comes down slowly.
#pragma once

#include "agents/average.hpp"
#include "broker/placement/placement.hpp"

namespace gridq {

class PeakEwma final : public ImmediatePlacement {
 public:
  explicit PeakEwma(const PlacementContext& context)
      : random_(context.random), classes_(context.settings.classes.size()) {}

  void on_ended(const Placed& attempt, const Result* result, Time now) override;

 private:
  struct Peak {
    /// 0 while unknown.
    Duration response;
    Time updated;
  };

  struct ClassRecord {
    Average response{0.01};
    std::vector<Peak> resources;

    Peak& at(const ResourceView& resource);
    /// The weight that a peak still has.
    double freshness(const Peak& peak, Time now) const;
  };

  const ResourceView& choose(const JobView& job, Candidates candidates, Time now) override;

  Random random_;
  std::vector<ClassRecord> classes_;
};

}  // namespace gridq
