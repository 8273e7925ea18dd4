#include "sim/experiment/resource_names.hpp"

#include <algorithm>

#include "web/gantt.hpp"

namespace gridq::sim {

std::size_t first_resource(const GridConfig& config) {
  const auto first = std::ranges::find(config.agents, Role::resource, &AgentConfig::role);
  return static_cast<std::size_t>(first - config.agents.begin());
}

std::vector<std::string> resource_names(const GridConfig& config) {
  std::vector<std::string> names;
  for (const AgentConfig& agent : config.agents) {
    if (agent.role == Role::resource) {
      names.push_back(agent.host.empty() ? agent.name : agent.host);
    }
  }
  return names;
}

ResourceGroups::ResourceGroups(const GridConfig& config) {
  constexpr std::size_t most_groups = 8;
  for (std::size_t i = first_resource(config); i < config.agents.size(); ++i) {
    if (names.empty() || names.back() != config.agents[i].group) {
      names.push_back(config.agents[i].group);
    }
    group_of.push_back(names.size() - 1);
  }
  if (group_of.size() > most_groups && names.size() > 1 && names.size() <= most_groups) {
    return;
  }
  const std::size_t size = web::group_size(group_of.size(), most_groups);
  names = web::group_names(resource_names(config), size);
  for (std::size_t i = 0; i < group_of.size(); ++i) {
    group_of[i] = i / size;
  }
}

}  // namespace gridq::sim
