// Generalised processor sharing and CPU reservation, as arithmetic.
#pragma once

#include <span>
#include <vector>

#include "agents/config/settings.hpp"
#include "resource/executor.hpp"

namespace gridq {

/// Sets each lane's `cores` from its threads and its share. A thread uses at most one core.
void divide_cores(double cores, Allocation allocation, std::span<Allotment> lanes);

/// Adds a last lane for replicas, whose share comes to the reserved cores, and divides anew.
void add_replica_lane(double cores, Allocation allocation, std::uint32_t threads, double reserved,
                      std::vector<Allotment>& lanes);

}  // namespace gridq
