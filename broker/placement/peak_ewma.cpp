#include "broker/placement/peak_ewma.hpp"

#include <cmath>

#include "broker/placement/cheapest.hpp"

namespace gridq {

PeakEwma::Peak& PeakEwma::ClassRecord::at(const Site& site) {
  sites.resize(std::max(sites.size(), site.index + 1));
  return sites[site.index];
}

double PeakEwma::ClassRecord::freshness(const Peak& peak, Time now) const {
  // In mean response times, so that it suits jobs of any length.
  constexpr double memory = 100;
  return std::exp((peak.updated - now).value() / std::max(memory * response.mean(), 1e-9));
}

const Site& PeakEwma::choose(const JobView& job, Candidates candidates, Time now) {
  ClassRecord& record = classes_[index_of(job.job_class)];
  return cheapest(candidates, random_, [&](const Site& site) {
    const Peak& peak = record.at(site);
    const double load = busyness(site).first;
    // A resource without a result is tried while it has a free core.
    const double untried = load < 1 ? 0 : record.response.mean();
    const double response =
        peak.response > Duration{} ? peak.response.value() * record.freshness(peak, now) : untried;
    return std::pair{response * (load + 1), load};
  });
}

void PeakEwma::on_ended(const Placed& attempt, const Result* result, Time now) {
  ClassRecord& record = classes_[index_of(attempt.job->job_class)];
  Peak& peak = record.at(*attempt.site);
  Duration response = now - attempt.sent;
  if (result != nullptr && result->ending.succeeded()) {
    record.response.add(response.value());
  } else {
    // Failing must not look fast: it counts as the whole time that the job was allowed.
    const Duration allowed = attempt.job->deadline - attempt.job->submitted;
    response = std::max({response, peak.response,
                         allowed < forever ? allowed : Duration{2 * record.response.mean()}});
  }
  const Duration excess = std::max(peak.response - response, Duration{});
  peak = {response + excess * record.freshness(peak, now), now};
}

}  // namespace gridq
