// The default algorithm: keeps what runs, fills nodes with the rest, then empties nodes.
#pragma once

#include "base/random.hpp"
#include "planner/packing/budget.hpp"
#include "planner/packing/layout.hpp"

namespace gridq::packing {

/// Ends at `bound` nodes, when no node can be emptied, or with the budget. Throws an InputError if
/// the running replicas break the rules, and mending that takes more moves than are allowed.
Placement search(const Instance& instance, std::size_t bound, Random& random, Budget& budget);

}  // namespace gridq::packing
