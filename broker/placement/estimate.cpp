#include "broker/placement/estimate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

namespace gridq {
namespace {

constexpr double prior_slope = 0.3;
/// Keeps differences that are tiny beside the deadline from looking large.
constexpr double negligible = 0.01;
/// From a core coming free to its next job being there: two messages and a commit.
constexpr Duration turnaround{0.025};

// The features: a cell for each pair of bands, then a bias for each resource.
constexpr std::array service_bands{0.1, 0.2, 0.35, 0.6};
constexpr std::array wait_bands{0.05, 0.2, 0.5, 1.0};
constexpr Feature cells = (service_bands.size() + 1) * (wait_bands.size() + 1);

Feature cell_of(double service, double wait) {
  const auto band = [](const auto& bands, double share) {
    return static_cast<Feature>(std::ranges::upper_bound(bands, share) - bands.begin());
  };
  return band(service_bands, service) * Feature{wait_bands.size() + 1} + band(wait_bands, wait);
}

}  // namespace

EstimatePlacement::EstimatePlacement(const PlacementContext& context, Learner learner)
    : late_binding_(context.settings.policy.late_binding),
      estimator_(context.settings.classes.size()),
      learner_(std::move(learner)) {}

Duration EstimatePlacement::horizon_of(const JobView& job) const {
  if (job.deadline < never) {
    return std::max(job.deadline - job.submitted, turnaround);
  }
  return std::max(estimator_.typical_cpu(job.job_class) * 10, turnaround);
}

/// Whether the job would reach the resource about when a core comes free, or later.
bool EstimatePlacement::is_open(const JobView& job, const Option& option) const {
  const Estimate& estimate = option.estimate;
  const double cores = option.site->capacity.cores;
  const double threads = option.site->threads[index_of(job.job_class)];
  if (!estimate.known) {
    return threads < cores;
  }
  const double ahead = cores * ((estimate.input + estimate.output + turnaround) / estimate.cpu);
  return !late_binding_ || threads + 0.1 < cores + std::min(ahead, 32 * cores);
}

/// Holds the job while a busy resource promises an earlier result than any open one.
std::optional<Hold> EstimatePlacement::keep_open_options(const WaitingJobs& waiting, Time now) {
  const JobView& job = waiting.front();
  const auto response = [](const Option& option) { return option.estimate.response(); };
  const Duration best = response(std::ranges::min(options_, {}, response));
  double throughput = 0;
  for (const Option& option : options_) {
    throughput += option.site->capacity.cores / std::max(option.estimate.cpu.value(), 1e-9);
  }
  const auto open = [&](const Option& option) { return is_open(job, option); };
  if (std::ranges::none_of(options_, open)) {
    return late_binding_ ? std::optional{Hold{}} : std::nullopt;
  }
  std::erase_if(options_, std::not_fn(open));

  // The busy one may be stuck on a long job, so the time already waited counts against it.
  const Duration backlog{static_cast<double>(waiting.tasks() - 1) / throughput};
  const Duration loss = response(std::ranges::min(options_, {}, response)) - best - backlog;
  if (late_binding_ && job.submitted + loss > now) {
    return Hold{job.submitted + loss};
  }
  return std::nullopt;
}

Decision EstimatePlacement::place(const WaitingJobs& waiting, Candidates candidates, Time now) {
  const JobView& job = waiting.front();
  options_.clear();
  for (const Site* site : candidates) {
    options_.push_back({site, estimator_.estimate(job, *site, horizon_of(job), now)});
  }
  if (const std::optional<Hold> hold = keep_open_options(waiting, now)) {
    return *hold;
  }
  return choose(job, now);
}

Choice EstimatePlacement::choose(const JobView& job, Time now) {
  const Duration horizon = horizon_of(job);
  const auto response = [](const Option& option) { return option.estimate.response(); };
  const double best = response(std::ranges::min(options_, {}, response)) / horizon;
  std::vector<Action> actions;
  actions.reserve(options_.size());
  for (const auto& [site, estimate] : options_) {
    const double ratio = (estimate.response() / horizon + negligible) / (best + negligible);
    actions.push_back({-prior_slope * std::log(ratio),
                       {cell_of(estimate.service() / horizon, estimate.wait / horizon),
                        cells + static_cast<Feature>(site->index)}});
  }
  const std::size_t taken = learner_.decide(actions, now);
  just_decided_ = true;

  const auto [site, estimate] = options_[taken];
  Choice choice{
      .job = &job,
      .site = site,
      .rationale = {.service = estimate.service(),
                    .wait = estimate.wait,
                    .learned = learner_.values().of(actions[taken]) - actions[taken].prior()},
      .return_time = estimate.output,
      .stay = estimate.cpu + estimate.output};
  options_.erase(options_.begin() + static_cast<std::ptrdiff_t>(taken));
  if (!options_.empty()) {
    const Option runner_up = std::ranges::min(options_, {}, response);
    choice.rationale.runner_up = runner_up.site->name;
    choice.rationale.runner_up_response = response(runner_up);
  }
  return choice;
}

void EstimatePlacement::on_placed(const Placed& attempt) {
  estimator_.on_placed(attempt);
  if (std::exchange(just_decided_, false) && !attempt.late) {
    learner_.expect(attempt.ticket, attempt.job->deadline + turnaround);
  }
}

void EstimatePlacement::on_reward(const Placed& attempt, bool met) {
  learner_.pay(attempt.ticket, met);
  if (attempt.late) {
    estimator_.on_late(attempt);
  }
}

void EstimatePlacement::on_ended(const Placed& attempt, const Result* result, Time now) {
  learner_.forget(attempt.ticket);
  estimator_.on_ended(attempt, result, now);
}

}  // namespace gridq
