#pragma once

#include "agents/config/grid_config.hpp"
#include "agents/sharing/table.hpp"
#include "broker/placement/table.hpp"

namespace gridq {

/// All the policies that a program offers.
struct Policies {
  PlacementTable placements = built_in_placements();
  SharingTable sharings = built_in_sharings();

  PolicyNames names() const { return {placements.names(), sharings.names()}; }
};

}  // namespace gridq
