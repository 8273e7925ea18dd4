// Carries out a config's `[[event]]` tables.
#pragma once

#include "sim/runtime/grid.hpp"

namespace gridq::sim {

/// Where events overlap, the one that began last holds.
void schedule_events(const GridConfig& config, Grid& grid);

}  // namespace gridq::sim
