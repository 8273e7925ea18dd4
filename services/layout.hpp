// Which replica is where, and what each wants: the picture on which a pass plans its moves.
#pragma once

#include "services/analyzer.hpp"
#include "services/manager.hpp"

namespace gridq::services {

/// By their positions in a Layout.
struct Move {
  std::size_t tenant = 0;
  std::size_t to = 0;
  /// What the policy expects of it, in cores that are served and would not have been.
  double gain = 0;
};

class Layout {
 public:
  struct Tenant {
    const Replica* replica = nullptr;
    /// One that is being moved counts where it is going.
    std::size_t node = 0;
    /// Null if it has had no reading, or is suspended.
    const Series* series = nullptr;
    Trend trend;
    bool movable = false;
  };

  struct Node {
    const ReplicaHost* host = nullptr;
    Use capacity;
    Occupancy occupancy;
    std::vector<std::size_t> tenants;
    Trend trend;
  };

  /// Replicas that were moved after `cooled` stay where they are.
  Layout(const Manager& manager, const Analyzer& analyzer, Time cooled);

  const std::vector<Tenant>& tenants() const { return tenants_; }
  /// In the order of the hosts.
  const std::vector<Node>& nodes() const { return nodes_; }

  /// It may move, and the node has room for it while it also runs where it is.
  bool is_possible(std::size_t tenant, std::size_t to) const;
  /// It is possible, and leaves both nodes under less pressure than its own is now. Under steady
  /// load no chain of such moves can come back to where it began.
  bool allows(std::size_t tenant, std::size_t to) const;
  void apply(const Move& move);

 private:
  void add(const Replica& replica, const Analyzer& analyzer, Time cooled);

  std::vector<Tenant> tenants_;
  std::vector<Node> nodes_;
};

}  // namespace gridq::services
