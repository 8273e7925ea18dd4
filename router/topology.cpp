#include "router/topology.hpp"

#include <deque>
#include <tuple>

namespace gridq {

bool Topology::learn(const Advert& advert) {
  const auto [known, is_first] = adverts_.try_emplace(agent_id(advert.name), advert);
  const auto version = [](const Advert& of) { return std::tie(of.incarnation, of.sequence); };
  if (!is_first && version(advert) <= version(known->second)) {
    return false;
  }
  known->second = advert;
  return true;
}

std::unordered_map<AgentId, Path> Topology::paths(AgentId self,
                                                  const std::vector<AgentId>& neighbours) const {
  // A packet counts its hops in one byte.
  constexpr std::size_t longest_path = 255;
  std::unordered_map<AgentId, Path> paths{{self, {self}}};
  std::deque<AgentId> frontier;
  const auto extend = [&](AgentId from, const std::vector<AgentId>& onward) {
    for (const AgentId next : onward) {
      if (!paths.contains(next) && paths[from].size() < longest_path) {
        Path path = paths[from];
        path.push_back(next);
        paths.emplace(next, std::move(path));
        frontier.push_back(next);
      }
    }
  };
  for (extend(self, neighbours); !frontier.empty(); frontier.pop_front()) {
    const auto advert = adverts_.find(frontier.front());
    if (advert != adverts_.end() && advert->second.role == Role::router) {
      extend(advert->first, advert->second.neighbours);
    }
  }
  return paths;
}

}  // namespace gridq
