// How a report names and groups a config's resources.
#pragma once

#include "agents/config/grid_config.hpp"

namespace gridq::sim {

/// Its position among the agents. Resources stand last.
std::size_t first_resource(const GridConfig& config);

/// On a platform, those of their hosts.
std::vector<std::string> resource_names(const GridConfig& config);

/// Few enough for each to have a colour: single resources, else their tables, else equal runs.
struct ResourceGroups {
  explicit ResourceGroups(const GridConfig& config);

  std::vector<std::string> names;
  /// For each resource.
  std::vector<std::size_t> group_of;
};

}  // namespace gridq::sim
