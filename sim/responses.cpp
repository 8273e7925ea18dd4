#include "sim/responses.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gridq::sim {
namespace {

constexpr double bucket_width = 0.001;

int bucket_of(Duration response) {
  return static_cast<int>(std::lround(std::log(std::max(response.value(), 1e-300)) / bucket_width));
}

}  // namespace

void Responses::add(Duration response) {
  sum_ += response;
  if (++count_ <= most_kept) {
    kept_.push_back(response);
    return;
  }
  for (const Duration earlier : std::exchange(kept_, {})) {
    ++histogram_[bucket_of(earlier)];
  }
  ++histogram_[bucket_of(response)];
}

Duration Responses::mean() const {
  return count_ == 0 ? Duration{} : sum_ / static_cast<double>(count_);
}

Duration Responses::p99() const {
  const std::uint64_t longer = count_ / 100;
  if (!kept_.empty()) {
    std::vector<Duration> responses = kept_;
    const auto p99 = responses.end() - 1 - static_cast<std::ptrdiff_t>(longer);
    std::ranges::nth_element(responses, p99);
    return *p99;
  }
  std::uint64_t seen = 0;
  for (const auto& [bucket, count] : histogram_) {
    seen += count;
    if (seen >= count_ - longer) {
      return Duration{std::exp(bucket * bucket_width)};
    }
  }
  return {};
}

}  // namespace gridq::sim
