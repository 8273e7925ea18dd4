// The search that the heuristic baselines share.
#pragma once

#include <algorithm>

#include "broker/placement/placement.hpp"

namespace gridq {

inline constexpr std::size_t most_compared_by_cost = 128;

/// The candidate with the lowest cost; ties fall at random, so that brokers do not all pick the
/// same one. Of a very large grid it sees an evenly spread sample.
template <class Cost>
const ResourceView& cheapest(Candidates candidates, Random& random, Cost cost_of) {
  const std::size_t seen = std::min(candidates.size(), most_compared_by_cost);
  const std::size_t first = random.below(candidates.size());
  const ResourceView* best = candidates[first];
  auto lowest = cost_of(*best);
  std::size_t ties = 1;
  for (std::size_t i = 1; i < seen; ++i) {
    const ResourceView* resource =
        candidates[(first + i * candidates.size() / seen) % candidates.size()];
    const auto cost = cost_of(*resource);
    if (cost < lowest) {
      best = resource;
      lowest = cost;
      ties = 1;
    } else if (cost == lowest && random.below(++ties) == 0) {
      best = resource;
    }
  }
  return *best;
}

/// This broker's unfinished jobs for each core. Among idle resources, the widest is the least busy.
inline std::pair<double, double> busyness(const ResourceView& resource) {
  const double cores = resource.capacity.cores;
  return {resource.outstanding / cores, -cores};
}

}  // namespace gridq
