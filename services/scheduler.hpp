// The scheduler: chooses hosts for new runs of replicas, with the packing planner.
#pragma once

#include <optional>

#include "services/occupancy.hpp"

namespace gridq::services {

struct Wish {
  const ServiceSpec* spec = nullptr;
  /// A host that it must not get.
  std::optional<std::size_t> shunned;
};

/// The host for each wish, if there is room. Together they keep every capacity and limit.
/// The planner fills as few nodes as it can, so it is offered an even share of each host first.
std::vector<std::optional<std::size_t>> schedule(std::span<const Wish> wishes,
                                                 std::span<const ReplicaHost> hosts,
                                                 std::span<const Occupancy> occupancies);

}  // namespace gridq::services
