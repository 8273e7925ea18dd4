// A mean over seeds, and how sure it is.
#pragma once

#include <optional>
#include <span>

namespace gridq::sim {

struct Estimate {
  double mean = 0;
  /// Half the width of the 95% interval, by Student's t. One sample gives none.
  std::optional<double> ci95;
};

Estimate estimate_from(std::span<const double> samples);

}  // namespace gridq::sim
