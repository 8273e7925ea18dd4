#include "planner/packing/classic/node_centric.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gridq::packing {
namespace {

using Score = NodeCentric::Score;
using Scale = NodeCentric::Scale;

double length(std::span<const double> shares) {
  return std::sqrt(std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0));
}

double term(Score score, double size, double room) {
  switch (score) {
    case Score::l2_norm:
      return -(room - size) * (room - size);
    case Score::tight_fill:
      return room > 0 ? size / room : 0;
    case Score::dot_product:
    case Score::fitness:
      break;
  }
  return size * room;
}

/// Fitness is the dot product, over each dimension's total demand and total room.
std::vector<double> weights_for(const NodeCentric& rule, const Progress& progress) {
  std::vector<double> weights = progress.weights(rule.weighting);
  if (rule.score == Score::fitness) {
    for (const Basis basis : {Basis::all, Basis::room}) {
      std::ranges::transform(weights, progress.weights({Weight::inverse, basis}), weights.begin(),
                             std::multiplies{});
    }
  }
  return weights;
}

double score_of(const NodeCentric& rule, std::span<const double> size, std::span<const double> room,
                const std::vector<double>& weights) {
  double sum = 0;
  for (std::size_t dimension = 0; dimension < size.size(); ++dimension) {
    sum += weights[dimension] * term(rule.score, size[dimension], room[dimension]);
  }
  if (rule.scale == Scale::none) {
    return sum;
  }
  const double divisor = length(room) * length(rule.scale == Scale::both_norms ? size : room);
  return divisor > 0 ? sum / divisor : 0;
}

}  // namespace

Placement NodeCentric::operator()(const Instance& instance, std::size_t /*bound*/,
                                  Budget& /*budget*/) const {
  Progress progress{instance};
  for (std::vector<AppIndex> waiting = progress.waiting_apps(); !waiting.empty();) {
    const std::size_t node = progress.open_node();
    for (std::vector<AppIndex> admitted = waiting; !admitted.empty();) {
      const std::vector<double> weights = weights_for(*this, progress);
      const AppIndex chosen = std::ranges::max(admitted, {}, [&](AppIndex app) {
        return score_of(*this, instance.size(app), progress.room(node), weights);
      });
      progress.place(node, chosen);
      std::erase_if(admitted, [&](AppIndex app) {
        return app == chosen || !progress.layout().admits(node, app);
      });
    }
    std::erase_if(waiting, [&](AppIndex app) { return progress.waiting(app) == 0; });
  }
  return progress.layout().placement();
}

}  // namespace gridq::packing
