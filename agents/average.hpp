#pragma once

#include <algorithm>

namespace gridq {

/// An exponentially weighted mean. It is the plain mean of the first samples, so that the very
/// first does not linger.
class Average {
 public:
  explicit Average(double gain = 0.05) : gain_(gain) {}

  void add(double sample) {
    samples_ += 1;
    mean_ += std::max(gain_, 1 / samples_) * (sample - mean_);
  }

  bool known() const { return samples_ > 0; }
  /// 0 until it is known.
  double mean() const { return mean_; }

 private:
  double gain_;
  double samples_ = 0;
  double mean_ = 0;
};

}  // namespace gridq
