// `round-robin`: each resource in turn, passing over those that cannot hold the job.
#pragma once

#include <algorithm>

#include "broker/placement/placement.hpp"

namespace gridq {

class RoundRobin final : public ImmediatePlacement {
 public:
  explicit RoundRobin(const PlacementContext& /*context*/) {}

 private:
  const ResourceView& choose(const JobView& /*job*/, Candidates candidates, Time /*now*/) override {
    const auto found = std::ranges::lower_bound(candidates, next_, {}, &ResourceView::index);
    const ResourceView& resource = found == candidates.end() ? *candidates.front() : **found;
    next_ = resource.index + 1;
    return resource;
  }

  std::size_t next_ = 0;
};

}  // namespace gridq
