// The latest advert of each agent, and the paths that they allow.
#pragma once

#include <map>
#include <unordered_map>

#include "messages/agent.hpp"
#include "messages/packet.hpp"

namespace gridq {

class Topology {
 public:
  /// Whether the advert is news.
  bool learn(const Advert& advert);
  /// Its name may then be taken by an agent that counts its lives anew.
  void forget(AgentId agent) { adverts_.erase(agent); }

  const std::map<AgentId, Advert>& adverts() const { return adverts_; }

  /// A path of fewest hops from `self` to each agent that it can reach through routers.
  std::unordered_map<AgentId, Path> paths(AgentId self,
                                          const std::vector<AgentId>& neighbours) const;

 private:
  std::map<AgentId, Advert> adverts_;
};

}  // namespace gridq
