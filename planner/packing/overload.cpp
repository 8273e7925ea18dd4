#include "planner/packing/overload.hpp"

#include <algorithm>

namespace gridq::packing {

namespace {

/// Among many small replicas, a slight overload is nearly a fit, since some swap will mend it.
/// With one or two to a node it is no nearer than a gross one, and so should cost almost as much.
double toll_per_size(const Layout& layout) {
  double nodes = 0;
  double replicas = 0;
  for (std::size_t node = 0; node < layout.size(); ++node) {
    nodes += layout.held(node).empty() ? 0 : 1;
    replicas += static_cast<double>(replicas_in(layout.held(node)));
  }
  const double coarseness = nodes / std::max(1.0, replicas);
  return std::max(0.1, 8 * coarseness * coarseness * coarseness * coarseness);
}

}  // namespace

Overload::Overload(const Layout& layout)
    : layout_(layout),
      blocks_((layout.instance().dimensions() + lanes - 1) / lanes),
      sizes_((nothing() + 1) * blocks_),
      excess_(layout.size() * blocks_),
      weights_(layout.size() * blocks_, Lanes{} + 1) {
  const Instance& instance = layout.instance();
  double total = 0;
  for (AppIndex app = 0; app < instance.apps(); ++app) {
    for (std::size_t dimension = 0; dimension < instance.dimensions(); ++dimension) {
      sizes_[app * blocks_ + dimension / lanes][dimension % lanes] =
          static_cast<float>(instance.size(app)[dimension]);
      total += instance.size(app)[dimension];
    }
  }
  const double mean_size = total / static_cast<double>(instance.apps() * instance.dimensions());
  toll_ = static_cast<float>(mean_size * toll_per_size(layout));
}

bool Overload::refresh(std::size_t node) {
  bool overloaded = false;
  const std::span<const Amount> free = layout_.free(node);
  for (std::size_t dimension = 0; dimension < free.size(); ++dimension) {
    auto excess = static_cast<float>(layout_.instance().share(-free[dimension], dimension));
    if (free[dimension] < 0) {
      overloaded = true;
      excess = std::max(excess, 2 * rounding);
    }
    excess_[node * blocks_ + dimension / lanes][dimension % lanes] = excess;
  }
  return overloaded;
}

void Overload::raise_weights(std::size_t node, float step) {
  for (std::size_t block = node * blocks_; block < (node + 1) * blocks_; ++block) {
    weights_[block] += excess_[block] > rounding ? Lanes{} + step : Lanes{};
  }
}

void Overload::fade_weights(std::size_t node, float share) {
  for (Lanes& weight : std::span{weights_}.subspan(node * blocks_, blocks_)) {
    weight = 1 + (weight - 1) * share;
  }
}

}  // namespace gridq::packing
