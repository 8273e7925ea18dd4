#include "broker/placement/exp_average.hpp"

#include <tuple>

#include "broker/placement/cheapest.hpp"

namespace gridq {

Average& ExpAverage::response_of(const ResourceView& resource, ClassId job_class) {
  constexpr double gain = 0.2;
  std::vector<Average>& by_resource = responses_[job_class];
  by_resource.resize(std::max(by_resource.size(), resource.index + 1), Average{gain});
  return by_resource[resource.index];
}

const ResourceView& ExpAverage::choose(const JobView& job, Candidates candidates, Time /*now*/) {
  // Resources without a result yet tie at 0, and share the first jobs.
  return cheapest(candidates, random_, [&](const ResourceView& resource) {
    return std::tuple{response_of(resource, job.terms.job_class).mean(), resource.outstanding,
                      resource.index};
  });
}

void ExpAverage::on_ended(const Placed& attempt, const Result* result, Time now) {
  Average& response = response_of(*attempt.resource, attempt.job->terms.job_class);
  const double elapsed = (now - attempt.sent).value();
  if ((result != nullptr && result->ending.succeeded()) || elapsed > response.mean()) {
    response.add(elapsed);
  }
}

}  // namespace gridq
