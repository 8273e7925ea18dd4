// Questions that only SimGrid can answer about a platform file. It aborts on many a bad file, so
// they are asked in a child process, whose last words become an InputError.
#pragma once

#include "agents/config/grid_config.hpp"
#include "sim/platform/platform_file.hpp"

namespace gridq::sim {

/// Sorted by name, with node-2 before node-10.
std::vector<PlatformHost> list_hosts(const PlatformFile& file);

/// Whether the platform has a route between each two neighbours of the config.
void check_routes(const PlatformFile& file, const GridConfig& config);

}  // namespace gridq::sim
