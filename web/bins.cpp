#include "web/bins.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"

namespace gridq::web {

void Bins::reach(Time time) {
  GRIDQ_CHECK(time >= Time{} && time < never);
  latest_ = std::max(latest_, time);
  while ((latest_ - Time{}) / width_ >= static_cast<double>(most_bins_)) {
    width_ = width_ * 2;
    for (std::vector<double>& sums : sums_) {
      for (std::size_t bin = 1; bin < sums.size(); ++bin) {
        sums[bin / 2] += std::exchange(sums[bin], 0);
      }
      sums.resize((sums.size() + 1) / 2);
    }
  }
}

double& Bins::cell(std::size_t series, std::size_t bin) {
  std::vector<double>& sums = sums_[series];
  sums.resize(std::max(sums.size(), bin + 1));
  return sums[bin];
}

void Bins::add(std::size_t series, Time time, double amount) {
  reach(time);
  cell(series, bin_of(time)) += amount;
}

void Bins::add_span(std::size_t series, Time from, Time to, double weight) {
  reach(from);
  reach(to);
  for (std::size_t bin = bin_of(from); bin <= bin_of(to); ++bin) {
    const Time opens = Time{} + width_ * static_cast<double>(bin);
    cell(series, bin) += weight * (std::min(to, opens + width_) - std::max(from, opens)).value();
  }
}

TimeUnit unit_for(Duration span) {
  if (span >= Duration{5 * 86400.0}) {
    return {"days", Duration{86400}};
  }
  if (span >= Duration{10 * 3600.0}) {
    return {"hours", Duration{3600}};
  }
  return {"s", Duration{1}};
}

}  // namespace gridq::web
