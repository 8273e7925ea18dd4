#include "broker/capacity/own_times.hpp"

#include <cmath>

namespace gridq {
namespace {

constexpr double results_per_estimate = 8;
/// Later tasks of an array may be unlike the first.
constexpr double own_times_memory = 0.997;

}  // namespace

void OwnTimes::add(const ResourceView& resource, Duration time) {
  Sum& sum = sums_[resource.family_id()];
  sum = {&resource, sum.count * own_times_memory + 1, sum.time * own_times_memory + time};
}

double OwnTimes::count() const {
  double count = 0;
  for (const auto& [family, sum] : sums_) {
    count += sum.count;
  }
  return count;
}

double OwnTimes::correction(const Estimator& estimator, const Estimator::Prospect& prospect,
                            const JobView& job) const {
  // An estimate is a median, and the mean of scattered times lies above that.
  Duration estimated = prospect.typical * results_per_estimate;
  Duration taken = estimated * std::min(std::exp(prospect.spread * prospect.spread / 2), 2.0);
  for (const auto& [family, sum] : sums_) {
    estimated += estimator.estimate(prospect, job, *sum.resource).cpu * sum.count;
    taken += sum.time;
  }
  return taken / estimated;
}

Duration OwnTimes::mean_on(const ResourceView& resource, Duration expected) const {
  const auto found = sums_.find(resource.family_id());
  const Sum sum = found != sums_.end() ? found->second : Sum{};
  return (sum.time + expected * results_per_estimate) / (sum.count + results_per_estimate);
}

}  // namespace gridq
