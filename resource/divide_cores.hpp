// Generalised processor sharing and CPU reservation, as arithmetic.
#pragma once

#include <span>

#include "agents/config/settings.hpp"
#include "resource/executor.hpp"

namespace gridq {

/// Sets each lane's `cores` from its threads and its share. A thread uses at most one core.
void divide_cores(double cores, Allocation allocation, std::span<Allotment> lanes);

}  // namespace gridq
