#include "services/policies/greedy.hpp"

#include <fmt/core.h>

namespace gridq::services {

std::optional<Move> Greedy::choose(const Layout& layout) const {
  // Among moves that serve as much, the one that leaves its target the most room.
  constexpr double tie_break = 1e-4;
  constexpr double least_gain = 1e-3;
  std::optional<Move> best;
  double best_score = least_gain;
  for (std::size_t tenant = 0; tenant < layout.tenants().size(); ++tenant) {
    const Use& demand = layout.tenants()[tenant].trend.latest;
    const Layout::Node& source = layout.nodes()[layout.tenants()[tenant].node];
    const double relief = shortage(source.trend.latest, source.capacity) -
                          shortage(source.trend.latest - demand, source.capacity);
    for (std::size_t to = 0; relief > best_score && to < layout.nodes().size(); ++to) {
      const Layout::Node& target = layout.nodes()[to];
      const Use after = target.trend.latest + demand;
      const double gain = relief - shortage(after, target.capacity) +
                          shortage(target.trend.latest, target.capacity);
      const double score = gain - tie_break * pressure(after, target.capacity);
      if (score > best_score && layout.allows(tenant, to)) {
        best = {tenant, to, gain};
        best_score = score;
      }
    }
  }
  return best;
}

std::string Greedy::justify(const Move& move) const {
  return fmt::format("it serves {:.2f} cores more of the present demand", move.gain);
}

}  // namespace gridq::services
