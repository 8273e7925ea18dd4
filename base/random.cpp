#include "base/random.hpp"

#include <cmath>
#include <numbers>

namespace gridq {

Random::Random(std::uint64_t seed, std::string_view stream) : state_(seed) {
  state_ = next();
  for (const char letter : stream) {
    state_ = next() + static_cast<unsigned char>(letter);
  }
}

double Random::exponential(double mean) { return -mean * std::log1p(-uniform()); }

double Random::normal() {
  const double radius = std::sqrt(2 * exponential(1));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

double Random::lognormal(double mean, double cv) {
  const double variance = std::log1p(cv * cv);
  return mean * std::exp(std::sqrt(variance) * normal() - variance / 2);
}

}  // namespace gridq
