// The published heuristics by name, each composed of an order, a rule for nodes and a measure.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "planner/packing/budget.hpp"
#include "planner/packing/layout.hpp"

namespace gridq::packing {

struct Heuristic {
  std::string name;
  std::string summary;
  /// Packs new, equal nodes. It is given the lower bound.
  std::function<Placement(const Instance&, std::size_t, Budget&)> run;
};

std::vector<Heuristic> classic_heuristics();

}  // namespace gridq::packing
