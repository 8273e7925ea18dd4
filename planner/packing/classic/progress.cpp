#include "planner/packing/classic/progress.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/errors.hpp"

namespace gridq::packing {

Progress::Progress(const Instance& instance)
    : layout_(instance),
      all_{instance.total(), static_cast<double>(replicas_in(instance.problem()))},
      left_(all_),
      room_{std::vector<double>(instance.dimensions())} {
  for (AppIndex app = 0; app < instance.apps(); ++app) {
    waiting_.push_back(instance.replicas(app));
  }
}

std::vector<AppIndex> Progress::waiting_apps() const {
  const Instance& instance = layout_.instance();
  std::vector<AppIndex> apps;
  for (AppIndex app = 0; app < instance.apps(); ++app) {
    const bool fits_a_node =
        fits(instance.demand(app), instance.largest()) && instance.affinity().limit(app, app) > 0;
    if (waiting_[app] > 0 && fits_a_node) {
      apps.push_back(app);
    }
  }
  return apps;
}

std::vector<double> Progress::weights(Weighting weighting) const {
  constexpr double epsilon = 0.01;  // Panigrahy et al.'s.
  constexpr double nothing = 1e-9;
  const Totals& totals = weighting.basis == Basis::all       ? all_
                         : weighting.basis == Basis::waiting ? left_
                                                             : room_;
  const double overall = std::accumulate(totals.sums.begin(), totals.sums.end(), 0.0);
  const auto weight_of = [&](double total) {
    switch (overall < nothing ? Weight::unit : weighting.weight) {
      case Weight::average:
        return total;
      case Weight::exponential:
        return std::exp(epsilon * total / std::max(1.0, totals.count));
      case Weight::surrogate:
        return total / overall;
      case Weight::inverse:
        return total < nothing ? 0 : 1 / total;
      case Weight::unit:
        break;
    }
    return 1.0;
  };
  std::vector<double> weights(totals.sums.size());
  std::ranges::transform(totals.sums, weights.begin(), weight_of);
  return weights;
}

std::size_t Progress::open_node() {
  const std::size_t node = layout_.add_node();
  rooms_.resize(rooms_.size() + room_.sums.size());
  ++room_.count;
  read_room(node);
  return node;
}

void Progress::place(std::size_t node, AppIndex app, Count most) {
  const Count replicas = std::min({most, waiting_[app], layout_.room(node, app)});
  GRIDQ_CHECK(replicas > 0);
  layout_.add(node, app, replicas);
  waiting_[app] -= replicas;
  left_.count -= replicas;
  for (std::size_t dimension = 0; dimension < left_.sums.size(); ++dimension) {
    left_.sums[dimension] -= replicas * layout_.instance().size(app)[dimension];
  }
  read_room(node);
}

void Progress::read_room(std::size_t node) {
  const std::span<const Amount> free = layout_.free(node);
  for (std::size_t dimension = 0; dimension < free.size(); ++dimension) {
    double& room = rooms_[node * free.size() + dimension];
    const double now = layout_.instance().share(free[dimension], dimension);
    room_.sums[dimension] += now - room;
    room = now;
  }
}

}  // namespace gridq::packing
