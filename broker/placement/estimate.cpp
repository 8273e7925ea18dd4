#include "broker/placement/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace gridq {
namespace {

constexpr double prior_slope = 0.3;
/// Keeps differences that are tiny beside the horizon from looking large.
constexpr double negligible = 0.01;
constexpr double most_ahead_per_core = 32;
/// A job goes ahead only if it saves a core at least this share of a run time.
constexpr double least_gain = 0.05;
/// Single jobs queue up when they come faster than they leave, so more are likely to follow.
constexpr double queue_growth = 4;
/// With this many service times left, even an unusually long job is on time.
constexpr double comfortable = 2.5;
/// On a large grid, this many resources of any load show what waiting could gain.
constexpr std::size_t yardsticks = 4;

constexpr auto response_of = [](const auto& option) { return option.estimate.response(); };
constexpr auto service_of = [](const auto& option) { return option.estimate.service(); };

double prior_of(const Prospect& prospect, const Estimate& estimate, Duration soonest) {
  const Duration margin = prospect.horizon * negligible;
  return -prior_slope * std::log((estimate.response() + margin) / (soonest + margin));
}

}  // namespace

EstimatePlacement::EstimatePlacement(const PlacementContext& context, Learner learner,
                                     bool learning)
    : late_binding_(context.settings.policy.late_binding),
      learning_(learning),
      random_(Random{context.random}.next()),
      estimator_(context.settings),
      features_(context.settings.classes),
      learner_(std::move(learner)),
      vacancies_(context.settings.classes.size()) {}

bool EstimatePlacement::is_open(const Prospect& prospect, const Site& site,
                                const Estimate& estimate) const {
  const double cores = site.capacity.cores;
  if (estimate.rivals < cores || (estimate.known && !late_binding_)) {
    return true;
  }
  if (!estimate.known || prospect.kind == nullptr) {
    return false;
  }
  const Duration travel = estimate.input + estimate.output + turnaround;
  // A class's mean may come from far shorter jobs than this one, or than those that run there now.
  Estimate cautious = estimate;
  cautious.cpu = std::max({estimate.cpu, prospect.kind->run_time() / 4, estimate.silence - travel});
  // Enough jobs go ahead to keep the cores busy while results and new jobs travel.
  const double ahead = std::min(travel / cautious.pace(cores), cores * most_ahead_per_core);
  return estimate.rivals + least_gain < cores + ahead;
}

void EstimatePlacement::list_options(const Prospect& prospect, Candidates candidates, Time now) {
  options_.clear();
  const auto option_at = [&](const Site& site) {
    const Estimate estimate = estimator_.estimate(prospect, site, now);
    return Option{&site, estimate, is_open(prospect, site, estimate)};
  };
  if (candidates.size() <= Vacancies::sample_size) {
    for (const Site* site : candidates) {
      options_.push_back(option_at(*site));
    }
    return;
  }
  Vacancies& vacancies = vacancies_[index_of(prospect.job->job_class)][prospect.doomed ? 1 : 0];
  vacancies.sample(candidates, random_, [&](const Site& site) {
    const Option option = option_at(site);
    if (option.open) {
      options_.push_back(option);
    }
    return option.open;
  });
  for (std::size_t i = 0; i < yardsticks; ++i) {
    const Site* const site = candidates[random_.below(candidates.size())];
    if (std::ranges::find(options_, site, &Option::site) == options_.end()) {
      options_.push_back(option_at(*site));
    }
  }
}

/// A job that only some resources are fast enough for goes to one of those. It queues there rather
/// than here, where it would hold up the jobs that can go anywhere.
void EstimatePlacement::keep_fast_enough(const Prospect& prospect, Time now) {
  const Duration time_left = prospect.job->deadline - now;
  const auto too_slow = [&](const Option& option) { return service_of(option) > time_left; };
  if (prospect.times == nullptr || std::ranges::all_of(options_, too_slow) ||
      std::erase_if(options_, too_slow) == 0) {
    return;
  }
  for (Option& option : options_) {
    option.open = option.open || (option.estimate.known && option.estimate.wait < time_left);
  }
}

Decision EstimatePlacement::place(const WaitingJobs& waiting, Candidates candidates, Time now) {
  Prospect first = estimator_.prospect_of(waiting.front());
  list_options(first, candidates, now);
  keep_fast_enough(first, now);
  if (!late_binding_) {
    if (std::ranges::any_of(options_, &Option::open)) {
      std::erase_if(options_, std::not_fn(&Option::open));
    }
    first.doomed = first.job->deadline <= now;
    return choose(first, now);
  }
  const Duration quickest = service_of(std::ranges::min(options_, {}, service_of));
  const JobView* const hopeful = waiting.first_due_after(now + quickest);
  if (hopeful == first.job) {
    return bind_late(first, waiting, candidates, now);
  }
  // A doomed job takes a free core first. It will be demoted there, so it keeps nobody out.
  first.doomed = true;
  list_options(first, candidates, now);
  Decision for_doomed = bind_late(first, waiting, candidates, now);
  if (hopeful == nullptr || std::holds_alternative<Choice>(for_doomed)) {
    return for_doomed;
  }
  const Prospect second = estimator_.prospect_of(*hopeful);
  list_options(second, candidates, now);
  keep_fast_enough(second, now);
  Decision decision = bind_late(second, waiting, candidates, now);
  if (Hold* hold = std::get_if<Hold>(&decision)) {
    hold->until = std::min(hold->until, std::get<Hold>(for_doomed).until);
  }
  return decision;
}

Decision EstimatePlacement::bind_late(const Prospect& prospect, const WaitingJobs& waiting,
                                      Candidates candidates, Time now) {
  if (std::ranges::none_of(options_, &Option::open)) {
    return Hold{};
  }
  Prospect chosen = prospect;
  const bool may_wait = prospect.kind != nullptr && !prospect.kind->is_erratic();
  if (may_wait && !std::ranges::all_of(options_, &Option::open)) {
    add_backlog(waiting, candidates.size());
    const Option& best = favourite(prospect);
    if (!best.open) {
      // If it stays busy its estimate grows, so that in the end another looks better.
      return Hold{now + std::max(best.estimate.response() / 4, turnaround)};
    }
    // Serving only the most pressed job would, under overload, make every job a little too late.
    const JobView* safe = waiting.first_due_after(now + best.estimate.service() * comfortable);
    // The options hold for another job of the kind only while they come from means.
    if (!prospect.doomed && prospect.times == nullptr && safe != nullptr) {
      const Prospect other = estimator_.prospect_of(*safe);
      chosen = other.kind == prospect.kind ? other : prospect;
    }
  }
  std::erase_if(options_, std::not_fn(&Option::open));
  return choose(chosen, now);
}

/// The last job in the queue gains least from waiting, so a busy resource is judged as it sees it.
void EstimatePlacement::add_backlog(const WaitingJobs& waiting, std::size_t resources) {
  double throughput = 0;
  for (const auto& [site, estimate, open] : options_) {
    throughput += 1 / std::max(estimate.pace(site->capacity.cores).value(), 1e-9);
  }
  throughput *= static_cast<double>(resources) / static_cast<double>(options_.size());
  const double growth = waiting.front().is_array ? 1 : queue_growth;
  const Duration backlog{growth * static_cast<double>(waiting.tasks() - 1) / throughput};
  for (Option& option : options_) {
    option.estimate.wait += option.open ? Duration{} : backlog;
  }
}

/// The cells have no say here. A busy resource is never taken, so its cell has learned nothing.
const EstimatePlacement::Option& EstimatePlacement::favourite(const Prospect& prospect) {
  const Duration soonest = response_of(std::ranges::min(options_, {}, response_of));
  const Option* best = nullptr;
  double highest = 0;
  for (const Option& option : options_) {
    const Feature bias = features_.bias(*option.site, prospect.job->job_class, learner_);
    const double value = prior_of(prospect, option.estimate, soonest) +
                         (prospect.doomed ? 0 : learner_.values().weight(bias));
    if (best == nullptr || value > highest) {
      best = &option;
      highest = value;
    }
  }
  return *best;
}

std::vector<Action> EstimatePlacement::actions_for(const Prospect& prospect, Time now) {
  const Duration soonest = response_of(std::ranges::min(options_, {}, response_of));
  std::vector<Action> actions;
  actions.reserve(options_.size());
  for (const auto& [site, estimate, open] : options_) {
    const double prior = prior_of(prospect, estimate, soonest);
    // No choice changes the reward of a doomed job, so nothing that was learned applies to it.
    actions.push_back(prospect.doomed
                          ? Action{prior, {}}
                          : Action{prior,
                                   {PlacementFeatures::cell(estimate, prospect.job->deadline - now),
                                    features_.bias(*site, prospect.job->job_class, learner_)}});
  }
  return actions;
}

Choice EstimatePlacement::choose(const Prospect& prospect, Time now) {
  const std::vector<Action> actions = actions_for(prospect, now);
  const auto soonest = std::ranges::min_element(options_, {}, response_of);
  const std::size_t taken = prospect.doomed ? static_cast<std::size_t>(soonest - options_.begin())
                                            : learner_.decide(actions, now);
  placing_ = prospect.doomed ? Placing::doomed : Placing::decided;

  const auto [site, estimate, open] = options_[taken];
  Choice choice{
      .job = prospect.job,
      .site = site,
      .rationale = {.service = estimate.service(),
                    .wait = estimate.wait,
                    .learned = learner_.values().of(actions[taken]) - actions[taken].prior()},
      .return_time = estimate.output,
      .stay = estimate.cpu + estimate.output,
      .predicted = estimate.predicted};
  options_.erase(options_.begin() + static_cast<std::ptrdiff_t>(taken));
  if (!options_.empty()) {
    const Option runner_up = std::ranges::min(options_, {}, response_of);
    choice.rationale.runner_up = runner_up.site->name;
    choice.rationale.runner_up_response = response_of(runner_up);
  }
  return choice;
}

void EstimatePlacement::on_placed(const Placed& attempt) {
  const Placing placing = std::exchange(placing_, Placing::inherited);
  estimator_.on_placed(attempt);
  if (placing == Placing::doomed || attempt.late) {
    estimator_.on_doomed(attempt);
  } else if (placing == Placing::decided) {
    learner_.expect(attempt.ticket, attempt.job->deadline + turnaround);
  }
}

void EstimatePlacement::on_reward(const Placed& attempt, bool met) {
  learner_.pay(attempt.ticket, met);
  if (attempt.late) {
    estimator_.on_doomed(attempt);
    note_vacancy(attempt);
  }
}

void EstimatePlacement::on_ended(const Placed& attempt, const Result* result, Time now) {
  learner_.forget(attempt.ticket);
  estimator_.on_ended(attempt, result, now);
  note_vacancy(attempt);
}

void EstimatePlacement::note_vacancy(const Placed& attempt) {
  for (Vacancies& vacancies : vacancies_[index_of(attempt.job->job_class)]) {
    vacancies.add(attempt.site->index);
  }
}

void EstimatePlacement::save(LearnedTable& table) const {
  if (learning_) {
    features_.save(learner_, table);
  }
}

void EstimatePlacement::load(const LearnedTable& table) {
  if (learning_) {
    features_.load(table, learner_);
  }
}

}  // namespace gridq
