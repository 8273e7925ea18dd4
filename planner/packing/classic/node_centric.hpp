// Heuristics that fill one node at a time with the application that scores highest for it.
#pragma once

#include "planner/packing/budget.hpp"
#include "planner/packing/classic/progress.hpp"

namespace gridq::packing {

struct NodeCentric {
  enum class Score { dot_product, fitness, l2_norm, tight_fill };
  /// Gabay and Zaourar's divisors: the product of the demand's and the room's lengths, or the
  /// square of the room's.
  enum class Scale { none, both_norms, room_norm };

  Score score = Score::dot_product;
  Weighting weighting;
  Scale scale = Scale::none;

  Placement operator()(const Instance& instance, std::size_t bound, Budget& budget) const;
};

}  // namespace gridq::packing
