// For replicas of services, whose requirements leave one resource. No grid can choose it.
#pragma once

#include "broker/placement/placement.hpp"

namespace gridq {

class Pinned final : public ImmediatePlacement {
  const Site& choose(const JobView& /*job*/, Candidates candidates, Time /*now*/) override {
    return *candidates.front();
  }
};

}  // namespace gridq
