#include "services/policies/learned.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gridq::services {
namespace {

constexpr double price_of_any_move = 0.0015;
constexpr double price_per_core = 0.0015;
/// The target bears the load from the start of the warm-up, and the best of many estimates is too
/// hopeful. So harm at the target counts for more.
constexpr double caution = 1.5;

/// These bound the work of a pass. No replica leaves a node under less pressure.
constexpr double least_pressure = 0.5;
constexpr std::size_t most_movers = 24;
constexpr std::size_t most_targets = 12;

using Ranked = std::vector<std::pair<double, std::size_t>>;

void keep_least(Ranked& ranked, std::size_t most) {
  const auto end = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(most, ranked.size()));
  std::partial_sort(ranked.begin(), end, ranked.end());
  ranked.erase(end, ranked.end());
}

/// Those that could gain most by leaving, each with the negative of that gain.
Ranked movers(const Model& model, const Layout& layout) {
  models::Rows features{Model::feature_count};
  Ranked ranked;
  for (std::size_t tenant = 0; tenant < layout.tenants().size(); ++tenant) {
    const Layout::Tenant& mover = layout.tenants()[tenant];
    const Layout::Node& node = layout.nodes()[mover.node];
    if (mover.movable && pressure(node.trend.recent, node.capacity) > least_pressure) {
      features.add(features_on(layout, tenant, mover.node));
      ranked.emplace_back(0, tenant);
    }
  }
  const std::vector<double> harms = model.harms(features);
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    const Layout::Tenant& mover = layout.tenants()[ranked[i].second];
    ranked[i].first = price_of_moving(mover) - harms[i] * layout.nodes()[mover.node].capacity.cpu;
  }
  keep_least(ranked, most_movers);
  return ranked;
}

Ranked targets(const Layout& layout, std::size_t tenant) {
  const Use& demand = layout.tenants()[tenant].trend.recent;
  Ranked ranked;
  for (std::size_t to = 0; to < layout.nodes().size(); ++to) {
    if (const Layout::Node& node = layout.nodes()[to]; layout.allows(tenant, to)) {
      ranked.emplace_back(pressure(node.trend.recent + demand, node.capacity), to);
    }
  }
  keep_least(ranked, most_targets);
  return ranked;
}

}  // namespace

double price_of_moving(const Layout::Tenant& tenant) {
  return price_of_any_move + price_per_core * tenant.trend.recent.cpu;
}

Model::Features features_on(const Layout& layout, std::size_t tenant, std::size_t node) {
  const Layout::Tenant& mover = layout.tenants()[tenant];
  const Layout::Node& host = layout.nodes()[node];
  return Model::features(mover.trend, node == mover.node ? host.trend - mover.trend : host.trend,
                         host.capacity);
}

std::optional<Move> best_move(const Model& model, const Layout& layout) {
  Move best;
  for (const auto& [loss, tenant] : movers(model, layout)) {
    if (-loss <= best.gain) {
      break;
    }
    const Ranked nodes = targets(layout, tenant);
    models::Rows features{Model::feature_count};
    for (const auto& [load, to] : nodes) {
      features.add(features_on(layout, tenant, to));
    }
    const std::vector<double> harms = model.harms(features);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const std::size_t to = nodes[i].second;
      if (const double gain = -loss - caution * harms[i] * layout.nodes()[to].capacity.cpu;
          gain > best.gain) {
        best = {tenant, to, gain};
      }
    }
  }
  return best.gain > 0 ? std::optional{best} : std::nullopt;
}

std::string Learned::justify(const Move& move) const {
  return fmt::format("the model expects it to serve {:.3f} cores more, after the cost of moving",
                     move.gain);
}

}  // namespace gridq::services
