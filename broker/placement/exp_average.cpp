#include "broker/placement/exp_average.hpp"

#include <tuple>

#include "broker/placement/cheapest.hpp"

namespace gridq {

Average& ExpAverage::response_of(const Site& site, ClassId job_class) {
  constexpr double gain = 0.2;
  std::vector<Average>& by_site = responses_[job_class];
  by_site.resize(std::max(by_site.size(), site.index + 1), Average{gain});
  return by_site[site.index];
}

const Site& ExpAverage::choose(const JobView& job, Candidates candidates, Time /*now*/) {
  // Resources without a result yet tie at 0, and share the first jobs.
  return cheapest(candidates, random_, [&](const Site& site) {
    return std::tuple{response_of(site, job.job_class).mean(), site.outstanding, site.index};
  });
}

void ExpAverage::on_ended(const Placed& attempt, const Result* result, Time now) {
  Average& response = response_of(*attempt.site, attempt.job->job_class);
  const double elapsed = (now - attempt.sent).value();
  if ((result != nullptr && result->ending.succeeded()) || elapsed > response.mean()) {
    response.add(elapsed);
  }
}

}  // namespace gridq
