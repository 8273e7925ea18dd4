#pragma once

#include "agents/policy_table.hpp"
#include "broker/placement/placement.hpp"

namespace gridq {

using PlacementTable = PolicyTable<Placement, PlacementContext>;

PlacementTable built_in_placements();

}  // namespace gridq
