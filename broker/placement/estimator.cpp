#include "broker/placement/estimator.hpp"

#include <algorithm>
#include <cmath>
#include "/tmp/knob.hpp"

namespace gridq {
namespace {

/// A doomed job is demoted, and delays others less.
#define doomed_weight K(DW, 0.3)
/// More jobs come while this one waits, and some of them go ahead of it.
#define overtaking K(OV, 1.5)
/// An idle resource's estimate fades over this many horizons, so that it is tried again.
#define idle_fade K(IF, 100)
/// A horizon is the time that the job is allowed, but no more than this many service times.
constexpr double longest_horizon = 10;
/// For a class of which nothing is known. It is not 0, so that load still tells resources apart.
constexpr Duration first_guess{0.001};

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

Estimator::ClassAtSite& Estimator::class_at_site(const Placed& attempt) {
  return view_of(*attempt.site).classes[index_of(attempt.job->job_class)];
}

Duration Estimator::cpu_time(const SiteView& view, std::size_t job_class) const {
  const Duration reported = view.classes[job_class].cpu;
  return reported > Duration{} ? reported
                               : std::max(Duration{classes_[job_class].cpu.mean()}, first_guess);
}

Duration Estimator::bottleneck(const Site& site, std::size_t job_class, Duration cpu) const {
  const ClassProfile& profile = classes_[job_class];
  return std::max({transfer_time(profile.input, site), cpu / site.capacity.cores,
                   transfer_time(profile.output, site)});
}

Prospect Estimator::prospect_of(const JobView& job) const {
  const Average& service = classes_[index_of(job.job_class)].service;
  const Duration horizon =
      std::min(job.deadline - job.submitted, Duration{longest_horizon * service.mean()});
  return {.job = &job, .kind = kinds_.find(job), .horizon = std::max(horizon, turnaround)};
}

Estimate Estimator::estimate(const Prospect& prospect, const Site& site, Time now) {
  const JobView& job = *prospect.job;
  const SiteView& view = view_of(site);
  const std::size_t own = index_of(job.job_class);
  const ClassAtSite& own_there = view.classes[own];
  const double age = (now - view.reported) / prospect.horizon;
  const double freshness = std::exp(-age);
  const Duration cpu = job.is_array && prospect.kind != nullptr ? prospect.kind->run_time_at(site)
                                                                : cpu_time(view, own);
  const Duration own_bottleneck = bottleneck(site, own, cpu);

  double threads = 0;
  Duration ahead;
  double stretch = 0;
  for (std::size_t i = 0; i < classes_.size(); ++i) {
    const ClassAtSite& there = view.classes[i];
    const double others = std::lerp(there.usual_others.mean(), there.others, freshness);
    const double discount = prospect.doomed ? 0 : (1 - doomed_weight) * there.doomed_threads;
    const double count = site.threads[i] - discount + others;
    if (count > 0) {
      const Duration each = i == own ? own_bottleneck : bottleneck(site, i, cpu_time(view, i));
      threads += count;
      if (i != own && each < own_bottleneck) { stretch += K(ST,0.7) * std::min(there.usual_others.mean() + site.threads[i], 1.0 * site.capacity.cores) / site.capacity.cores; }
      ahead += (i == own ? each * K(OW,1) : each < own_bottleneck ? each * K(OQ,1) : own_bottleneck * K(OL,1)) * count;
    }
  }
  const double chance_to_wait = threads > 0 ? threads / (threads + (site.capacity.cores - 1)) : 0;
  const double fade = site.outstanding > 0 ? 1 : (own_there.tried ? std::exp(-age / idle_fade) : 0.5);
  Estimate estimate{.known = own_there.cpu > Duration{},
                    .input = job.input_size / site.rate,
                    .cpu = cpu * fade,
                    .output = transfer_time(classes_[own].output, site),
                    .wait = (ahead * (overtaking * chance_to_wait) + cpu * stretch + cpu * K(ZS,0)) * fade,
                    .rivals = site.threads[own] - (prospect.doomed ? 0 : own_there.doomed_threads)};
  if (estimate.rivals >= site.capacity.cores) {
    // Jobs that have outlasted their estimate are taken to need as long again.
    estimate.silence = now - own_there.progressed;
    estimate.wait += std::max(estimate.silence - estimate.service(), Duration{}) * K(SI,1);
  }
  return estimate;
}

void Estimator::on_placed(const Placed& attempt) {
  const std::size_t own = index_of(attempt.job->job_class);
  classes_[own].input.add(attempt.job->input_size.real());
  ClassAtSite& there = class_at_site(attempt);
  const double before = attempt.site->threads[own] - attempt.job->needs.cpus;
  if (before - (attempt.late ? 0 : there.doomed_threads) < attempt.site->capacity.cores) {
    there.progressed = attempt.sent;
  }
}

void Estimator::on_doomed(const Placed& attempt) {
  if (doomed_.insert(attempt.ticket).second) {
    class_at_site(attempt).doomed_threads += attempt.job->needs.cpus;
  }
}

void Estimator::on_ended(const Placed& attempt, const Result* result, Time now) {
  ClassAtSite& own_there = class_at_site(attempt);
  own_there.progressed = now;
  own_there.tried = true;
  if (doomed_.erase(attempt.ticket) > 0) {
    own_there.doomed_threads -= attempt.job->needs.cpus;
  }
  if (result == nullptr) {
    return;
  }
  SiteView& view = view_of(*attempt.site);
  view.reported = now;
  for (std::size_t i = 0; i < std::min(classes_.size(), result->classes.size()); ++i) {
    ClassAtSite& there = view.classes[i];
    there.cpu = result->classes[i].service;
    there.others = result->classes[i].others;
    there.usual_others.add(there.others);
  }
  if (result->ending.succeeded()) {
    ClassProfile& profile = classes_[index_of(attempt.job->job_class)];
    const Duration transfers = (attempt.job->input_size + result->output_size) / attempt.site->rate;
    profile.cpu.add(own_there.cpu.value());
    profile.output.add(result->output_size.real());
    profile.service.add((own_there.cpu + transfers).value());
    kinds_.on_success(attempt, result->usage.wall);
  }
}

}  // namespace gridq
