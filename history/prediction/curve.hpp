// Run time as a polynomial in the size of the input.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "messages/quantity.hpp"

namespace gridq::prediction {

struct Sample {
  Bytes size;
  Duration time;
};

class Curve {
 public:
  static constexpr std::size_t highest_degree = 3;

  /// Least squares on the errors as shares of the time, so that small jobs count as much as large
  /// ones. Leave-one-out cross-validation chooses the degree. There must be a sample.
  explicit Curve(std::span<const Sample> samples);

  /// Never negative. Past the largest sample it grows at least as fast as it did up to there.
  Duration at(Bytes size) const;

  std::size_t degree() const { return degree_; }
  /// Both come from predicting each sample from the others. R² is 0 or less where the mean would do
  /// as well; the spread is the root mean square error.
  double r_squared() const { return r_squared_; }
  Duration spread() const { return spread_; }

 private:
  /// The smallest sample is at -1, and the largest at 1.
  double position(Bytes size) const;
  double polynomial(double position) const;

  Bytes smallest_;
  Bytes largest_;
  Duration shortest_;
  std::size_t degree_ = 0;
  std::array<double, highest_degree + 1> coefficients_{};
  double r_squared_ = 0;
  Duration spread_;
};

}  // namespace gridq::prediction
