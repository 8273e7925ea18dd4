#include "broker/dispatch/predictions.hpp"

#include <algorithm>
#include <cmath>

namespace gridq {
namespace {

constexpr std::uint64_t fewest_rounds = 8;
/// The prediction's error must be under this share of the name's, which chance seldom manages.
constexpr double clearly_better = 0.75;
constexpr std::size_t most_records = 8192;

/// By ratio, and capped so that one odd job decides nothing.
double error_of(Duration guess, Duration actual) {
  constexpr Duration instant{1e-6};
  return std::min(std::abs(std::log((guess + instant) / (actual + instant))), 3.0);
}

}  // namespace

std::optional<Predictions::Curves> Predictions::trusted(const std::string& name) const {
  const auto found = records_.find(name);
  if (found == records_.end()) {
    return std::nullopt;
  }
  const auto& [only_size, by_size, by_name, rounds] = found->second;
  const bool is_better =
      rounds >= fewest_rounds && by_size.mean() < clearly_better * by_name.mean();
  const prediction::NamedRunTimes* const times = is_better ? times_.find(name) : nullptr;
  return times != nullptr ? std::optional{Curves{times, by_size.mean()}} : std::nullopt;
}

/// Each job is predicted before it is learned from, so the contest is on jobs not yet seen.
void Predictions::add(const std::string& name, const std::string& resource,
                      prediction::Sample sample, Duration by_name) {
  if (records_.size() > most_records) {
    std::erase_if(records_, [&](const auto& named) { return times_.find(named.first) == nullptr; });
  }
  Record& record = records_.try_emplace(name, Record{sample.size}).first->second;
  if (record.only_size == sample.size) {
    return;
  }
  record.only_size.reset();
  if (const std::optional<Duration> predicted = times_.predict(name, resource, sample.size)) {
    record.by_size.add(error_of(*predicted, sample.time));
    record.by_name.add(error_of(by_name, sample.time));
    ++record.rounds;
  }
  times_.add(name, resource, sample);
}

}  // namespace gridq
