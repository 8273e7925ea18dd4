#include "services/policies/threshold.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gridq::services {

Use Threshold::demand_of(const Layout::Tenant& tenant) const {
  return tenant.series != nullptr ? tenant.series->mean(smoothing_) : tenant.trend.latest;
}

std::optional<Move> Threshold::choose(const Layout& layout) const {
  std::vector<Use> loads(layout.nodes().size());
  for (const Layout::Tenant& tenant : layout.tenants()) {
    loads[tenant.node] = loads[tenant.node] + demand_of(tenant);
  }
  std::vector<std::pair<double, std::size_t>> overloaded;
  for (std::size_t node = 0; node < loads.size(); ++node) {
    if (const double load = pressure(loads[node], layout.nodes()[node].capacity); load > high_) {
      overloaded.emplace_back(load, node);
    }
  }
  std::ranges::sort(overloaded, std::greater{});
  for (const auto& [load, node] : overloaded) {
    if (const std::optional<Move> move = evict_from(node, layout, loads)) {
      return move;
    }
  }
  return std::nullopt;
}

/// The descheduler goes by priority and leaves the target to chance. This does better by it: it
/// takes the replica and the target that leave the busier of the two nodes least busy.
std::optional<Move> Threshold::evict_from(std::size_t source, const Layout& layout,
                                          const std::vector<Use>& loads) const {
  std::optional<Move> best;
  std::pair best_outcome{std::numeric_limits<double>::infinity(), 0.0};
  for (const std::size_t tenant : layout.nodes()[source].tenants) {
    const Use demand = demand_of(layout.tenants()[tenant]);
    const double left = pressure(loads[source] - demand, layout.nodes()[source].capacity);
    for (std::size_t to = 0; to < loads.size(); ++to) {
      const Use& capacity = layout.nodes()[to].capacity;
      const double after = pressure(loads[to] + demand, capacity);
      const std::pair outcome{std::max(left, after), after};
      if (pressure(loads[to], capacity) < low_ && after <= high_ && outcome < best_outcome &&
          layout.allows(tenant, to)) {
        best = {tenant, to};
        best_outcome = outcome;
      }
    }
  }
  return best;
}

std::string Threshold::justify(const Move& /*move*/) const {
  return fmt::format("the one is over {:.0f}% and the other under {:.0f}%", 100 * high_,
                     100 * low_);
}

}  // namespace gridq::services
