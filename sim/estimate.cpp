#include "sim/estimate.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <cmath>
#include <numeric>

namespace gridq::sim {

Estimate estimate_from(std::span<const double> samples) {
  const auto count = static_cast<double>(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  if (samples.size() < 2) {
    return {mean};
  }
  double squares = 0;
  for (const double sample : samples) {
    squares += (sample - mean) * (sample - mean);
  }
  const double t = boost::math::quantile(boost::math::students_t{count - 1}, 0.975);
  return {mean, t * std::sqrt(squares / (count - 1) / count)};
}

}  // namespace gridq::sim
