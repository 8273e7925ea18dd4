// `random`: any resource that can hold the job, with equal chances.
#pragma once

#include "broker/placement/placement.hpp"

namespace gridq {

class Uniform final : public ImmediatePlacement {
 public:
  explicit Uniform(const PlacementContext& context) : random_(context.random) {}

 private:
  const ResourceView& choose(const JobView& /*job*/, Candidates candidates, Time /*now*/) override {
    return *candidates[random_.below(candidates.size())];
  }

  Random random_;
};

}  // namespace gridq
