// The planner's entry point. It does no I/O and reads no clock.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "planner/packing/problem.hpp"
#include "planner/packing/verify.hpp"

namespace gridq::packing {

struct Options {
  /// In any letter case.
  std::string algorithm = "default";
  std::uint64_t seed = 1;
  /// Multiplies the work that the default algorithm spends on its search.
  double effort = 1;
  /// Asked often, if set. Once it says yes, the search ends with the best placement it has.
  std::function<bool()> time_is_up;
};

struct Plan {
  Placement placement;
  std::size_t nodes = 0;
  std::size_t lower_bound = 0;
  /// From the replicas that run now.
  std::vector<Change> changes;
  /// If not, the same problem and options give this plan again.
  bool timed_out = false;

  bool optimal() const { return placement.unplaced.empty() && nodes <= lower_bound; }
};

struct Algorithm {
  std::string name;
  std::string summary;
};

std::vector<Algorithm> algorithms();

/// The listed algorithm of this name. Throws an InputError that suggests the nearest.
Algorithm algorithm_named(std::string_view name);

/// Places the replicas on as few nodes as it can, and verifies the result. Those that find no room
/// are listed as unplaced. Throws an InputError if the algorithm is unknown or cannot use given
/// nodes, or if the running replicas cannot be made to obey the rules within the moves allowed.
Plan pack(const Problem& problem, const Options& options = {});

}  // namespace gridq::packing
