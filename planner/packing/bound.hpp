// Proofs that so many nodes are needed.
#pragma once

#include <cstddef>

#include "planner/packing/layout.hpp"

namespace gridq::packing {

/// The fewest nodes whose capacities add up to the total demand, in the tightest dimension.
std::size_t volume_bound(const Problem& problem);

/// No placement of all replicas uses fewer nodes. At least the volume bound.
std::size_t lower_bound(const Instance& instance);

}  // namespace gridq::packing
