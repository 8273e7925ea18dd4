#include "broker/placement/prices.hpp"

#include <algorithm>
#include <cmath>

namespace gridq {
namespace {

/// A price fades over the time in which this many results used to come, as it would have with them.
constexpr double results_remembered = 200;
constexpr double highest_price = 1e9;
/// A task with a deadline pays at most so many of its run times, and half of its price while this
/// share of deadlines is missed. Then the slowdown of others is not what matters.
constexpr double most_paid_with_deadline = 5;
constexpr double tolerable_misses = 0.02;
/// A miss counts as this much slowdown.
constexpr double miss_in_slowdown = 20;

}  // namespace

void Prices::on_result(const ResourceView& resource, double price, Time now) {
  quotes_.resize(std::max(quotes_.size(), resource.index + 1));
  Quote& quote = quotes_[resource.index];
  if (quote.known) {
    quote.gap.add((now - quote.heard).value());
  }
  quote = {std::clamp(price, 0.0, highest_price), now, quote.gap, true};
}

double Prices::rate_for(const ResourceView& resource, const Use& use, Time now) const {
  if (fixed_factor_) {
    return *fixed_factor_ * use.crowd * use.speed;
  }
  if (resource.index >= quotes_.size()) {
    return 0;
  }
  const Quote& quote = quotes_[resource.index];
  const double memory = results_remembered * quote.gap.mean();
  const double freshness = memory > 0 ? std::exp((quote.heard - now).value() / memory) : 1;
  // While some cores are idle, a later task seldom needs this one's.
  const double crowding = std::min(use.crowd, use.crowd * use.crowd);
  return quote.price * freshness * crowding * use.shortest.value();
}

Duration Prices::charge(const ResourceView& resource, const Use& use, Time now) const {
  const Duration price = use.core_time * rate_for(resource, use, now);
  if (!use.has_deadline) {
    return price;
  }
  const double strain = misses_.mean() / tolerable_misses;
  return std::min(price / (1 + strain * strain), use.shortest * most_paid_with_deadline);
}

Duration risk_of(Duration service, Duration time_left, Duration shortest) {
  // The chance of a miss follows a log-logistic curve, with the median a little under the estimate.
  const double margin =
      1.2 * (std::max(time_left, Duration{}) / std::max(service, turnaround / 100));
  return shortest * (miss_in_slowdown / (1 + margin * margin * margin));
}

}  // namespace gridq
