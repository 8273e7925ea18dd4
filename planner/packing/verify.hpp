// Judges a placement from the problem alone, without the algorithms' indexes or sums.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "planner/packing/problem.hpp"

namespace gridq::packing {

/// Replicas that start (no `from`), stop (no `to`) or move. Nodes are the placement's.
struct Change {
  AppIndex app = 0;
  Count replicas = 0;
  std::optional<std::size_t> from;
  std::optional<std::size_t> to;

  bool operator==(const Change&) const = default;
};

/// What turns the running replicas into the placement, by application. This is no order of steps:
/// two replicas may trade places.
std::vector<Change> changes(const Problem& problem, const Placement& placement);

std::size_t moves_in(const std::vector<Change>& changes);

/// The first rule that the placement breaks, if any: a capacity, a limit, the budget of moves, or
/// that each replica is either placed or listed as unplaced.
std::optional<std::string> violation(const Problem& problem, const Placement& placement);

}  // namespace gridq::packing
