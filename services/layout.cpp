#include "services/layout.hpp"

#include <algorithm>

namespace gridq::services {
namespace {

/// As a share of a node. Less may be noise in the readings.
constexpr double least_relief = 0.02;

}  // namespace

Layout::Layout(const Manager& manager, const Analyzer& analyzer, Time cooled) {
  nodes_.reserve(manager.hosts().size());
  for (const ReplicaHost& host : manager.hosts()) {
    const Use capacity{std::max<double>(host.capacity.cores, 1),
                       std::max(host.capacity.memory.real(), 1.0)};
    nodes_.push_back({&host, capacity, manager.occupancies()[nodes_.size()]});
  }
  for (const auto& [name, service] : manager.services()) {
    for (const Replica& replica : service.replicas) {
      if (replica.run) {
        add(replica, analyzer, cooled);
      }
    }
  }
}

void Layout::add(const Replica& replica, const Analyzer& analyzer, Time cooled) {
  Tenant tenant{&replica, replica.successor.value_or(*replica.run).host};
  tenant.series = replica.spec->suspended ? nullptr : analyzer.demand_of(replica.id);
  Node& node = nodes_[tenant.node];
  if (tenant.series != nullptr) {
    tenant.trend = tenant.series->trend();
    tenant.movable = tenant.series->size() >= Series::recent_span && replica.is_settled() &&
                     !replica.is_stale() && replica.moved <= cooled && node.host->usable;
  } else if (!replica.spec->suspended) {
    // Until it is measured, its reservation is the best guess.
    const Use use{replica.run->needs.reserved_cores(), replica.run->needs.memory.real()};
    tenant.trend = {use, use, use, use, use.cpu, 0, use.cpu * use.cpu};
  }
  node.tenants.push_back(tenants_.size());
  node.trend = node.trend + tenant.trend;
  tenants_.push_back(tenant);
}

bool Layout::is_possible(std::size_t tenant, std::size_t to) const {
  const Tenant& mover = tenants_[tenant];
  return mover.movable && mover.node != to &&
         nodes_[to].occupancy.room_for(*mover.replica->spec, *nodes_[to].host) > 0;
}

bool Layout::allows(std::size_t tenant, std::size_t to) const {
  const Tenant& mover = tenants_[tenant];
  const Node& source = nodes_[mover.node];
  const Node& target = nodes_[to];
  const auto relieves = [&](Use Trend::*span) {
    const double before = pressure(source.trend.*span, source.capacity);
    return pressure(target.trend.*span + mover.trend.*span, target.capacity) <
               before - least_relief &&
           pressure(source.trend.*span - mover.trend.*span, source.capacity) < before - 1e-6;
  };
  return (relieves(&Trend::latest) || relieves(&Trend::settled)) && is_possible(tenant, to);
}

void Layout::apply(const Move& move) {
  Tenant& mover = tenants_[move.tenant];
  Node& source = nodes_[mover.node];
  Node& target = nodes_[move.to];
  // Its reservation at the source stays until the move is done.
  std::erase(source.tenants, move.tenant);
  source.trend = source.trend - mover.trend;
  target.tenants.push_back(move.tenant);
  target.trend = target.trend + mover.trend;
  target.occupancy.add(*mover.replica->spec, mover.replica->run->needs);
  mover.node = move.to;
  mover.movable = false;
}

}  // namespace gridq::services
