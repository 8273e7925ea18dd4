// `least-outstanding`: the resource with the fewest of this broker's unfinished jobs for each core.
#pragma once

#include "broker/placement/cheapest.hpp"

namespace gridq {

class LeastOutstanding final : public ImmediatePlacement {
 public:
  explicit LeastOutstanding(const PlacementContext& context) : random_(context.random) {}

 private:
  const ResourceView& choose(const JobView& /*job*/, Candidates candidates, Time /*now*/) override {
    return cheapest(candidates, random_, busyness);
  }

  Random random_;
};

}  // namespace gridq
