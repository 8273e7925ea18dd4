#include "broker/track_record.hpp"

#include <algorithm>

#include "agents/learning/knowledge.hpp"
#include "history/prediction/run_times.hpp"

namespace gridq {
namespace {

/// Keeps the saved state small. When there are twice as many, those that ran last stay.
constexpr std::size_t pairs_kept = 1000;

}  // namespace

void TrackRecord::add(const std::string& program, const std::string& resource, bool succeeded,
                      const Usage& usage) {
  if (runs_.size() >= 2 * pairs_kept) {
    std::vector<std::uint64_t> ages;
    ages.reserve(runs_.size());
    for (const auto& [pair, runs] : runs_) {
      ages.push_back(runs.latest);
    }
    std::ranges::sort(ages, std::greater{});
    std::erase_if(runs_,
                  [&](const auto& entry) { return entry.second.latest <= ages[pairs_kept]; });
  }
  Runs& runs = runs_[{program, resource}];
  runs.count += 1;
  runs.failures.add(succeeded ? 0 : 1);
  if (succeeded) {
    runs.seconds.add(prediction::service_in(usage).value());
  }
  runs.latest = ++added_;
}

std::optional<Duration> TrackRecord::usual_time(const std::string& program,
                                                const std::string& resource) const {
  constexpr double a_few = 4;
  const auto found = runs_.find({program, resource});
  if (found == runs_.end() || found->second.count < a_few || !found->second.seconds.known()) {
    return std::nullopt;
  }
  return Duration{found->second.seconds.mean()};
}

void TrackRecord::save(Learned& learned) const {
  for (const auto& [resource, price] : prices_) {
    learned.tables[prices_table][resource] = std::clamp(price, 0.0, 1e9);
  }
  if (runs_.empty()) {
    return;
  }
  std::vector<Pairing> pairings;
  pairings.reserve(runs_.size());
  for (const auto& [pair, runs] : runs_) {
    const auto& [program, resource] = pair;
    pairings.push_back(
        {program, resource, runs.count, runs.failures.mean(),
         runs.seconds.known() ? std::optional{Duration{runs.seconds.mean()}} : std::nullopt});
  }
  set_pairings(pairings, learned);
}

}  // namespace gridq
