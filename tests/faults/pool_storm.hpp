// One seeded run of a broker with a paid pool, while it crashes and its workers fail to start,
// hang, are cut off and are taken away.
#pragma once

#include "tests/faults/storm.hpp"

namespace gridq::testing {

/// Returns the first broken promise. Of the defects, only `forgets_workers` applies.
std::optional<std::string> weather_pool_storm(std::uint64_t seed, StormCounts& counts,
                                              Defect defect = Defect::none);

}  // namespace gridq::testing
