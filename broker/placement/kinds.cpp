#include "broker/placement/kinds.hpp"

#include <cmath>

namespace gridq {

void Kind::add(Duration wall) {
  const double log_wall = std::log(wall.value());
  wall_.add(wall.value());
  log_wall_.add(log_wall);
  log_wall_squared_.add(log_wall * log_wall);
}

void Kind::add_at(const Site& site, Duration wall) { wall_at_[site.index].add(wall.value()); }

Duration Kind::run_time_at(const Site& site) const {
  const auto found = wall_at_.find(site.index);
  return found == wall_at_.end() ? run_time() : Duration{found->second.mean()};
}

bool Kind::is_erratic() const {
  // A standard deviation of 2 in the logarithm: two jobs commonly differ twentyfold.
  constexpr double largest_variance = 4;
  return log_wall_squared_.mean() - log_wall_.mean() * log_wall_.mean() > largest_variance;
}

Kinds::KeyView Kinds::key_of(const JobView& job) {
  return job.is_array ? KeyView{job.job_class, job.id, {}}
                      : KeyView{job.job_class, JobId{}, job.name};
}

const Kind* Kinds::find(const JobView& job) const {
  const auto found = kinds_.find(key_of(job));
  return found == kinds_.end() ? nullptr : &found->second;
}

void Kinds::on_success(const Placed& attempt, Duration wall) {
  // Those still in use are measured again by their next result.
  constexpr std::size_t most_kept = 1024;
  if (kinds_.size() >= most_kept) {
    kinds_.clear();
  }
  Kind& kind = kinds_[Key{key_of(*attempt.job)}];
  wall = std::max(wall, Duration{1e-6});
  kind.add(wall);
  if (attempt.job->is_array) {
    kind.add_at(*attempt.site, wall);
  }
}

}  // namespace gridq
