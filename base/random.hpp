// Seeded random numbers. The standard distributions differ between libraries; these do not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace gridq {

class Random {
 public:
  /// Streams of one seed with different names are independent.
  explicit Random(std::uint64_t seed, std::string_view stream = {});

  /// Steele, Lea and Flood's SplitMix64. Its state is one word, so every agent can own several.
  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30U) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27U) * 0x94D049BB133111EB;
    return bits ^ bits >> 31U;
  }

  /// In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }
  /// In [0, bound).
  std::size_t below(std::size_t bound) { return next() % bound; }
  bool chance(double probability) { return uniform() < probability; }
  double exponential(double mean);
  double normal();
  /// `cv` is the standard deviation as a share of the mean.
  double lognormal(double mean, double cv);

 private:
  std::uint64_t state_;
};

}  // namespace gridq
