#include "resource/divide_cores.hpp"

#include <algorithm>

namespace gridq {
namespace {

/// Raises a common level, lane by lane in proportion to its weight, until the cores run out.
template <class WeightOf>
void fill_by_weight(double cores, std::span<Allotment> lanes, WeightOf weight_of) {
  const auto wants_more = [&](const Allotment& lane) {
    return weight_of(lane) > 0 && lane.cores < lane.threads;
  };
  while (cores > 1e-12) {
    double total_weight = 0;
    for (const Allotment& lane : lanes) {
      total_weight += wants_more(lane) ? weight_of(lane) : 0;
    }
    if (total_weight == 0) {
      return;
    }
    const double level = cores / total_weight;
    cores = 0;
    for (Allotment& lane : lanes) {
      if (wants_more(lane)) {
        const double offered = lane.cores + level * weight_of(lane);
        lane.cores = std::min<double>(offered, lane.threads);
        cores += offered - lane.cores;
      }
    }
  }
}

}  // namespace

void divide_cores(double cores, Allocation allocation, std::span<Allotment> lanes) {
  const bool reserving = allocation == Allocation::reservation;
  double left = cores;
  for (Allotment& lane : lanes) {
    lane.cores = reserving ? std::min<double>(lane.share * cores, lane.threads) : 0;
    left -= lane.cores;
  }
  fill_by_weight(left, lanes, [&](const Allotment& lane) {
    return reserving ? (lane.share == 0 ? 1 : 0) : lane.share;
  });
}

void add_replica_lane(double cores, Allocation allocation, std::uint32_t threads, double reserved,
                      std::vector<Allotment>& lanes) {
  // Jobs that were there before the replicas must still get to their end.
  constexpr double largest_part = 0.95;
  const double part = std::min(reserved / cores, largest_part);
  double busy = 0;
  for (Allotment& lane : lanes) {
    busy += lane.threads > 0 ? lane.share : 0;
    lane.share *= 1 - part;
  }
  const bool is_fraction = allocation == Allocation::reservation || busy == 0;
  lanes.push_back({threads, is_fraction ? part : part * busy});
  divide_cores(cores, allocation, lanes);
}

}  // namespace gridq
