// Sums over time for any number of events, in bounded memory and without knowing the end.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "messages/quantity.hpp"

namespace gridq::web {

/// Several series over the same bins, which start at time 0. When a time lies past the last bin,
/// each two bins become one.
class Bins {
 public:
  Bins(std::size_t series, std::size_t most_bins) : most_bins_(most_bins), sums_(series) {}

  void add(std::size_t series, Time time, double amount);
  /// Adds to each bin the seconds of the span that lie in it, times `weight`.
  void add_span(std::size_t series, Time from, Time to, double weight = 1);
  /// Makes the bins reach this far, so that they equal those of another set.
  void reach(Time time);

  /// Merges bins until there are no more than this many.
  void limit(std::size_t most_bins) {
    most_bins_ = most_bins;
    reach(latest_);
  }

  Duration width() const { return width_; }
  /// Up to the one that holds the latest time.
  std::size_t size() const { return bin_of(latest_) + 1; }
  Time latest() const { return latest_; }
  double sum(std::size_t series, std::size_t bin) const {
    return bin < sums_[series].size() ? sums_[series][bin] : 0;
  }

 private:
  std::size_t bin_of(Time time) const { return static_cast<std::size_t>((time - Time{}) / width_); }
  double& cell(std::size_t series, std::size_t bin);

  std::size_t most_bins_;
  Duration width_{0x1p-20};
  Time latest_;
  std::vector<std::vector<double>> sums_;
};

struct TimeUnit {
  std::string_view name;
  Duration size;
};

/// The unit in which an axis of this length reads best.
TimeUnit unit_for(Duration span);

}  // namespace gridq::web
