#include "broker/placement/peak_ewma.hpp"

#include <cmath>

#include "broker/placement/cheapest.hpp"

namespace gridq {

PeakEwma::Peak& PeakEwma::ClassRecord::at(const ResourceView& resource) {
  resources.resize(std::max(resources.size(), resource.index + 1));
  return resources[resource.index];
}

double PeakEwma::ClassRecord::freshness(const Peak& peak, Time now) const {
  // In mean response times, so that it suits jobs of any length.
  constexpr double memory = 100;
  return std::exp((peak.updated - now).value() / std::max(memory * response.mean(), 1e-9));
}

const ResourceView& PeakEwma::choose(const JobView& job, Candidates candidates, Time now) {
  ClassRecord& record = classes_[index_of(job.terms.job_class)];
  return cheapest(candidates, random_, [&](const ResourceView& resource) {
    const Peak& peak = record.at(resource);
    const double load = busyness(resource).first;
    // A resource without a result is tried while it has a free core.
    const double untried = load < 1 ? 0 : record.response.mean();
    const double response =
        peak.response > Duration{} ? peak.response.value() * record.freshness(peak, now) : untried;
    return std::pair{response * (load + 1), load};
  });
}

void PeakEwma::on_ended(const Placed& attempt, const Result* result, Time now) {
  ClassRecord& record = classes_[index_of(attempt.job->terms.job_class)];
  Peak& peak = record.at(*attempt.resource);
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
