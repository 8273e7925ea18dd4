// Finds the path to each resource from the adverts that reach the broker.
#pragma once

#include <set>

#include "broker/leases.hpp"
#include "router/topology.hpp"

namespace gridq {

class Routes {
 public:
  /// `on_change` follows whenever resources may have come, gone or changed.
  Routes(LinkedAgent& node, Clock& clock, Roster& roster, Leases& leases,
         std::function<void()> on_change)
      : node_(node),
        roster_(roster),
        leases_(leases),
        on_change_(std::move(on_change)),
        find_paths_(clock, [this] { find_paths(); }) {}

  void on_neighbour(AgentId neighbour, bool up);
  void on_advert(const Advert& advert);
  /// A worker is gone.
  void forget(ResourceState& resource);

  /// To every agent.
  std::unordered_map<AgentId, Path> paths() const {
    return topology_.paths(node_.id(), node_.neighbours());
  }
  /// The broker's own, or a router's as last advertised.
  std::vector<AgentId> neighbours_of(AgentId agent) const;
  /// The broker's own, or another agent's as last advertised.
  std::string trouble_of(AgentId agent) const;

 private:
  void find_paths();
  void update_path(ResourceState& resource);

  LinkedAgent& node_;
  Roster& roster_;
  Leases& leases_;
  std::function<void()> on_change_;
  Topology topology_;
  /// Resources that may have lost messages since the paths were last found.
  std::set<AgentId> disturbed_;
  /// Only links and routers change them, so a resource's advert costs no search.
  std::unordered_map<AgentId, Path> routes_;
  bool routes_stale_ = true;
  Alarm find_paths_;
};

}  // namespace gridq
