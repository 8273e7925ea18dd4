// The mean and the 99th percentile of any number of response times, in bounded memory.
#pragma once

#include <map>
#include <vector>

#include "messages/quantity.hpp"

namespace gridq::sim {

class Responses {
 public:
  /// Up to this many, the percentile is exact. Beyond, it is right to 0.05%.
  static constexpr std::size_t most_kept = 100'000;

  void add(Duration response);

  std::uint64_t count() const { return count_; }
  Duration sum() const { return sum_; }
  /// Both are 0 without any response.
  Duration mean() const;
  Duration p99() const;

 private:
  std::uint64_t count_ = 0;
  Duration sum_;
  std::vector<Duration> kept_;
  /// Counts, by the logarithm of the response.
  std::map<int, std::uint64_t> histogram_;
};

}  // namespace gridq::sim
