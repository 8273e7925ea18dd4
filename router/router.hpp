// The router agent. Packets carry their path, so forwarding (in LinkedAgent) needs no table. What a
// router adds is the flooding of link state, from which brokers make those paths.
#pragma once

#include <set>

#include "router/linked_agent.hpp"
#include "router/topology.hpp"

namespace gridq {

class Router final : public LinkedAgent {
 public:
  explicit Router(AgentContext context) : LinkedAgent(std::move(context), nullptr) {}

 private:
  void on_neighbour(AgentId neighbour, bool up) override;
  void on_message(const Path& path, Message message) override;
  void advertise_again() override;
  void flood();

  Topology topology_;
  /// Brokers and routers. A resource only answers along the path it is given.
  std::set<AgentId> listeners_;
  /// Listeners that have heard nothing yet.
  std::set<AgentId> newcomers_;
  std::set<AgentId> news_;
  bool advert_stale_ = false;
  Alarm flood_{clock(), [this] { flood(); }};
};

}  // namespace gridq
