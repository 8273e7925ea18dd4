// Solves a mixed-integer program with COIN-OR's CBC.
#pragma once

#include <limits>

#include "messages/quantity.hpp"
#include "planner/batch/program.hpp"

namespace gridq::batch {

/// The solver stops at the first of these. Without `time` it always gives the same answer.
struct Limits {
  /// How far the result may be from the bound, as a share of the result.
  double gap = 1e-4;
  /// Of the branch-and-bound tree.
  int nodes = std::numeric_limits<int>::max();
  Duration time = forever;
};

struct Solution {
  std::vector<double> values;
  /// No solution has a lower objective.
  double bound = 0;
};

/// `start` is a feasible solution. The result is no worse.
Solution solve(const Program& program, std::vector<double> start, const Limits& limits);

}  // namespace gridq::batch
