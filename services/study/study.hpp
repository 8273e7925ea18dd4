// Compares the rescheduling policies on the same clusters under the same load.
#pragma once

#include "services/study/cluster.hpp"

namespace gridq::services {

struct StudyPlan {
  std::uint64_t seed = 1;
  /// Each is run as often as it takes to make up 100 nodes, so that small ones are as sure.
  std::vector<std::uint32_t> sizes{5, 100};
  Duration length{2 * 86'400};
  /// For `learned`. Empty for the built-in one.
  std::string model;
};

struct StudyRow {
  std::uint32_t nodes = 0;
  std::uint32_t clusters = 0;
  Rescheduling settings;
  /// Of all the clusters together.
  Cluster::Totals totals;

  double unavoidable() const { return totals.unavoidable / totals.demand; }
  double unmet() const { return totals.unmet / totals.demand; }
};

/// `stream` names the load. Those of different names have nothing in common but their weather.
StudyRow run_policy(const Rescheduling& settings, std::uint32_t nodes, Duration length,
                    std::uint64_t seed, std::string_view stream);

/// The limits and the smoothing that leave the least demand unmet on training load.
Rescheduling tune_threshold(std::uint32_t nodes, Duration length);

std::vector<StudyRow> study(
    const StudyPlan& plan,
    const std::function<void(std::uint32_t nodes, const std::string& policy)>& before_row);

}  // namespace gridq::services
