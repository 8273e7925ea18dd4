#include "broker/placement/estimator.hpp"

#include <algorithm>
#include <cmath>

namespace gridq {
namespace {

/// A doomed job is demoted, and delays others less.
constexpr double doomed_weight = 0.3;
// What each job that is already there adds to the wait, in units of the shorter of the two jobs.
// Above 1, because joining a queue also delays those that come later. A longer job gives way.
constexpr double behind_own_class = 2.25;
constexpr double behind_shorter = 1.5;
constexpr double behind_longer = 0.45;
/// Where shorter jobs keep coming, they slow a job down by this share for as long as it runs.
constexpr double interruption = 0.4;
/// Jobs that have outlasted their estimate are taken to need this share of the excess yet.
constexpr double overrun_share = 0.3;
/// An idle resource's estimate fades over this many horizons, so that it is tried again.
constexpr double idle_fade = 100;
/// One that has never had a job of the class is taken to need this share of the mean.
constexpr double optimism = 0.5;
/// A horizon is the time that the job is allowed, but no more than this many service times.
constexpr double longest_horizon = 10;
/// For a class of which nothing is known. It is not 0, so that load still tells resources apart.
constexpr Duration first_guess{0.001};

Duration transfer_time(const Average& size, const Site& site) {
  return Duration{size.mean() / site.rate.value()};
}

}  // namespace

Estimator::Estimator(const AgentSettings& settings) : classes_(settings.classes.size()) {
  if (settings.policy.prediction) {
    predictions_.emplace(settings.classes.size());
  }
}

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

Duration Estimator::mean_time(const JobView& job, const Kind* kind, const Site& site) {
  return job.is_array && kind != nullptr ? kind->run_time_at(site)
                                         : cpu_time(view_of(site), index_of(job.job_class));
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
  return {.job = &job,
          .kind = kinds_.find(job),
          .times = predictions_ ? predictions_->trusted(job) : nullptr,
          .horizon = std::max(horizon, turnaround)};
}

Duration Estimator::wait_at(const Prospect& prospect, const Site& site, const SiteView& view,
                            Duration cpu, double freshness) const {
  const std::size_t own = index_of(prospect.job->job_class);
  const double cores = site.capacity.cores;
  const Duration own_bottleneck = bottleneck(site, own, cpu);
  double threads = 0;
  Duration ahead;
  Duration slowdown;
  for (std::size_t i = 0; i < classes_.size(); ++i) {
    const ClassAtSite& there = view.classes[i];
    const double others = std::lerp(there.usual_others.mean(), there.others, freshness);
    const double discount = prospect.doomed ? 0 : (1 - doomed_weight) * there.doomed_threads;
    const double count = site.threads[i] - discount + others;
    if (count <= 0) {
      continue;
    }
    threads += count;
    if (i == own && prospect.times != nullptr) {
      const Duration known_work = there.predicted_work / cores;
      const Duration rest =
          bottleneck(site, i, cpu_time(view, i)) * (count - there.predicted_threads);
      ahead += (known_work + rest) * behind_own_class;
    } else if (i == own) {
      ahead += own_bottleneck * (behind_own_class * count);
    } else if (const Duration each = bottleneck(site, i, cpu_time(view, i));
               each < own_bottleneck) {
      ahead += each * (behind_shorter * count);
      const double presence = (there.usual_others.mean() + site.threads[i]) / cores;
      slowdown += cpu * (interruption * std::min(presence, 1.0));
    } else {
      ahead += own_bottleneck * (behind_longer * count);
    }
  }
  // A faded report leaves so few threads that adding them to the cores first would lose them.
  const double chance_to_wait = threads > 0 ? threads / (threads + (cores - 1)) : 0;
  return ahead * chance_to_wait + slowdown;
}

Estimate Estimator::estimate(const Prospect& prospect, const Site& site, Time now) {
  const JobView& job = *prospect.job;
  const SiteView& view = view_of(site);
  const std::size_t own = index_of(job.job_class);
  const ClassAtSite& there = view.classes[own];
  const double age = (now - view.reported) / prospect.horizon;
  const Duration predicted =
      prospect.times != nullptr ? prospect.times->predict(site.name, job.data_size) : Duration{};
  const Duration cpu = predicted > Duration{} ? predicted : mean_time(job, prospect.kind, site);
  double fade = 1;
  if (site.outstanding == 0) {
    fade = there.tried ? std::exp(-age / idle_fade) : optimism;
  }
  Estimate estimate{.known = there.cpu > Duration{},
                    .input = job.input_size / site.rate,
                    .cpu = cpu * fade,
                    .output = transfer_time(classes_[own].output, site),
                    .wait = wait_at(prospect, site, view, cpu, std::exp(-age)) * fade,
                    .rivals = site.threads[own] - (prospect.doomed ? 0 : there.doomed_threads),
                    .predicted = predicted};
  if (estimate.rivals >= site.capacity.cores) {
    estimate.silence = now - there.progressed;
    estimate.wait += std::max(estimate.silence - estimate.service(), Duration{}) * overrun_share;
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
  if (const auto* times = predictions_ ? predictions_->trusted(*attempt.job) : nullptr) {
    predicted_[attempt.ticket] = {times->predict(attempt.site->name, attempt.data_size)};
    weigh_predicted(attempt, 1);
  }
}

/// Makes the attempt count for this share of itself in the work that is predicted at its resource.
void Estimator::weigh_predicted(const Placed& attempt, double share) {
  const auto found = predicted_.find(attempt.ticket);
  if (found == predicted_.end()) {
    return;
  }
  auto& [time, threads] = found->second;
  const double change = share * attempt.job->needs.cpus - threads;
  threads += change;
  ClassAtSite& there = class_at_site(attempt);
  there.predicted_threads += change;
  there.predicted_work += time * change;
}

void Estimator::recall(const HistoryRecord& record) {
  if (predictions_) {
    predictions_->recall(record);
  }
}

void Estimator::on_doomed(const Placed& attempt) {
  if (doomed_.insert(attempt.ticket).second) {
    class_at_site(attempt).doomed_threads += attempt.job->needs.cpus;
    weigh_predicted(attempt, doomed_weight);
  }
}

void Estimator::on_ended(const Placed& attempt, const Result* result, Time now) {
  ClassAtSite& own_there = class_at_site(attempt);
  own_there.progressed = now;
  own_there.tried = true;
  if (doomed_.erase(attempt.ticket) > 0) {
    own_there.doomed_threads -= attempt.job->needs.cpus;
  }
  weigh_predicted(attempt, 0);
  predicted_.erase(attempt.ticket);
  if (result == nullptr) {
    return;
  }
  if (predictions_ && result->ending.succeeded()) {
    predictions_->on_success(attempt, result->usage.queued + prediction::service_in(result->usage),
                             mean_time(*attempt.job, kinds_.find(*attempt.job), *attempt.site));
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
    kinds_.on_success(attempt, result->usage.queued + result->usage.wall);
  }
}

}  // namespace gridq
