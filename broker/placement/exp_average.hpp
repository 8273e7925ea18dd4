// `exp-average`: the resource with the lowest exponential average of its class's response times.
#pragma once

#include <map>

#include "agents/average.hpp"
#include "broker/placement/placement.hpp"

namespace gridq {

class ExpAverage final : public ImmediatePlacement {
 public:
  explicit ExpAverage(const PlacementContext& context) : random_(context.random) {}

  void on_ended(const Placed& attempt, const Result* result, Time now) override;

 private:
  const ResourceView& choose(const JobView& job, Candidates candidates, Time now) override;
  Average& response_of(const ResourceView& resource, ClassId job_class);

  Random random_;
  std::map<ClassId, std::vector<Average>> responses_;
};

}  // namespace gridq
