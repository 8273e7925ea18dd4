#include "broker/placement/estimator.hpp"

#include <algorithm>
#include <cmath>

namespace gridq {
namespace {

/// A late job is demoted, and delays others less.
constexpr double late_weight = 0.3;
/// More jobs come while this one waits, and some of them go ahead of it.
constexpr double overtaking = 1.5;
/// An idle resource's estimate fades over this many horizons, so that it is tried again.
constexpr double idle_fade = 100;

Duration transfer_time(const Average& size, const Site& site) {
  return Duration{size.mean() / site.rate.value()};
}

}  // namespace

Estimator::SiteView& Estimator::view_of(const Site& site) {
  if (site.index >= sites_.size()) {
    sites_.resize(site.index + 1, SiteView{std::vector<ClassAtSite>(classes_.size())});
  }
  return sites_[site.index];
}

Duration Estimator::cpu_time(const SiteView& view, std::size_t job_class) const {
  const Duration reported = view.classes[job_class].cpu;
  return reported > Duration{} ? reported : Duration{classes_[job_class].cpu.mean()};
}

Duration Estimator::bottleneck(const Site& site, const SiteView& view,
                               std::size_t job_class) const {
  const ClassProfile& profile = classes_[job_class];
  return std::max({transfer_time(profile.input, site),
                   cpu_time(view, job_class) / site.capacity.cores,
                   transfer_time(profile.output, site)});
}

Estimate Estimator::estimate(const JobView& job, const Site& site, Duration horizon, Time now) {
  const SiteView& view = view_of(site);
  const std::size_t own = index_of(job.job_class);
  const double age = (now - view.reported) / horizon;
  const double freshness = std::exp(-age);
  const Duration own_bottleneck = bottleneck(site, view, own);

  double threads = 0;
  Duration ahead;
  for (std::size_t i = 0; i < classes_.size(); ++i) {
    const ClassAtSite& there = view.classes[i];
    const double others = std::lerp(there.usual_others.mean(), there.others, freshness);
    const double count = site.threads[i] - (1 - late_weight) * there.late_threads + others;
    if (count > 0) {
      threads += count;
      ahead += std::min(bottleneck(site, view, i), own_bottleneck) * count;
    }
  }
  const double chance_to_wait = threads > 0 ? threads / (threads + site.capacity.cores - 1) : 0;
  const double fade = site.outstanding == 0 ? std::exp(-age / idle_fade) : 1;
  return {.known = view.classes[own].cpu > Duration{},
          .input = job.input_size / site.rate,
          .cpu = cpu_time(view, own) * fade,
          .output = transfer_time(classes_[own].output, site),
          .wait = ahead * (overtaking * chance_to_wait * fade)};
}

void Estimator::on_placed(const Placed& attempt) {
  classes_[index_of(attempt.job->job_class)].input.add(attempt.job->input_size.real());
  if (attempt.late) {
    on_late(attempt);
  }
}

void Estimator::on_late(const Placed& attempt) {
  view_of(*attempt.site).classes[index_of(attempt.job->job_class)].late_threads +=
      attempt.job->needs.cpus;
}

void Estimator::on_ended(const Placed& attempt, const Result* result, Time now) {
  SiteView& view = view_of(*attempt.site);
  const std::size_t own = index_of(attempt.job->job_class);
  view.classes[own].late_threads -= attempt.late ? attempt.job->needs.cpus : 0;
  if (result == nullptr) {
    return;
  }
  view.reported = now;
  for (std::size_t i = 0; i < std::min(classes_.size(), result->classes.size()); ++i) {
    ClassAtSite& there = view.classes[i];
    there.cpu = result->classes[i].service;
    there.others = result->classes[i].others;
    there.usual_others.add(there.others);
  }
  if (result->ending.succeeded()) {
    classes_[own].cpu.add(view.classes[own].cpu.value());
    classes_[own].output.add(result->output_size.real());
  }
}

}  // namespace gridq
