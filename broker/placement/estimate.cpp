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
/// A task goes ahead only if it saves a core at least this share of a run time.
constexpr double least_gain = 0.12;
/// Joining a queue also delays those that come later.
constexpr double queueing_harm = 1.25;
/// The share of its run time that a task is charged for pausing others.
constexpr double pausing_harm = 0.5;
/// Full memory keeps out the tasks that would overtake.
constexpr double filling_harm = 0.5;
/// Single jobs queue up when they come faster than they leave, so more are likely to follow.
constexpr double queue_growth = 4;
/// Run times that differ more than this say too little about the resources to wait for one.
constexpr double largest_useful_spread = 2;
/// An idle resource's estimate fades over this many horizons, so that it is tried again.
constexpr double idle_fade = 100;
constexpr double deepest_fade = 0.1;
/// One that has never had the program is taken to need this share of the estimate.
constexpr double optimism = 0.5;
/// On a large grid, this many resources of any load show what waiting or overtaking could gain.
constexpr std::size_t busy_samples = 4;

/// The time scale that matters to a task: what it is allowed, but at most ten of its run times.
Duration horizon_of(const Applicant& task) {
  const JobView& job = task.job();
  return std::max(std::min(job.deadline - job.submitted, task.forecast().typical * 10), turnaround);
}

double prior_of(const Applicant& task, Duration cost, Duration lowest_cost) {
  const Duration margin = horizon_of(task) * negligible;
  return -prior_slope * std::log((cost + margin) / (lowest_cost + margin));
}

/// No choice changes the reward of a late task, so nothing that was learned applies to it.
bool is_late(const Applicant& task) { return task.rank().band == Band::late; }

}  // namespace

EstimatePlacement::EstimatePlacement(const PlacementContext& context, Learner learner,
                                     bool learning)
    : late_binding_(context.settings.policy.late_binding),
      learning_(learning),
      random_(Random{context.random}.next()),
      features_(context.settings.classes),
      learner_(std::move(learner)),
      vacancies_(context.settings.classes.size()) {}

EstimatePlacement::Option EstimatePlacement::option_at(const Applicant& task,
                                                       const ResourceView& resource) const {
  Option option{&resource, task.estimate_at(resource), task.room_at(resource)};
  const Room& room = option.room;
  // Enough tasks go ahead to keep the cores busy while results and new tasks travel.
  const Duration travel = option.estimate.input + option.estimate.output + turnaround;
  const double ahead = std::min(travel / room.pace, resource.capacity.cores * most_ahead_per_core);
  option.open = room.starts() || (room.permitted && (room.lacking - 1 + least_gain < ahead ||
                                                     (!late_binding_ && option.estimate.tried)));
  return option;
}

/// Returns whether one of them is open.
bool EstimatePlacement::list_options(const Applicant& task, Candidates candidates) {
  options_.clear();
  const auto add = [&](const ResourceView* resource) {
    if (std::ranges::find(options_, resource, &Option::resource) == options_.end()) {
      options_.push_back(option_at(task, *resource));
    }
  };
  if (candidates.size() <= Vacancies::sample_size) {
    std::ranges::for_each(candidates, add);
    return std::ranges::any_of(options_, &Option::open);
  }
  const JobView& job = task.job();
  vacancies_[index_of(job.terms.job_class)].sample(
      candidates, random_, [&](const ResourceView& resource) {
        const Option option = option_at(task, resource);
        if (option.open && option.room.displaced == 0) {
          options_.push_back(option);
          return Vacancies::Finding::room;
        }
        const bool has_idle_core = option.room.lacking + option.room.displaced < job.needs().cpus;
        return has_idle_core ? Vacancies::Finding::too_little : Vacancies::Finding::full;
      });
  const std::size_t samples = options_.empty() ? Vacancies::sample_size : busy_samples;
  for (std::size_t i = 0; i < samples; ++i) {
    add(candidates[random_.below(candidates.size())]);
  }
  return std::ranges::any_of(options_, &Option::open);
}

void EstimatePlacement::add_waits(const Applicant& task, Time now) {
  const Duration horizon = horizon_of(task);
  for (Option& option : options_) {
    const auto& [resource, estimate, room] =
        std::tie(*option.resource, option.estimate, option.room);
    const Duration own_wait = room.starts() ? Duration{} : task.wait_at(resource);
    option.wait = own_wait + outside_.wait_at(resource, estimate.cpu, horizon, now);
    const double displacing = std::min(1.0, 1.0 * room.displaced / task.job().needs().cpus);
    option.harm = own_wait * queueing_harm +
                  estimate.cpu * (displacing * pausing_harm + room.fullness * filling_harm);
    if (resource.outstanding == 0) {
      option.hope = estimate.tried
                        ? std::exp(outside_.silence_of(resource, now) / horizon / -idle_fade)
                        : optimism;
      option.hope = std::max(option.hope, deepest_fade);
    }
  }
}

Decision EstimatePlacement::place(const Applicant& task, Candidates candidates, Time now) {
  const bool has_room = list_options(task, candidates);
  if (!has_room && late_binding_) {
    return Hold{.reason = Hold::Reason::no_room};
  }
  add_waits(task, now);
  if (const std::optional<Hold> hold = hold_for_better(task, candidates.size(), now)) {
    return *hold;
  }
  if (has_room) {
    std::erase_if(options_, std::not_fn(&Option::open));
  }
  return choose(task, now);
}

std::optional<Hold> EstimatePlacement::hold_for_better(const Applicant& task, std::size_t resources,
                                                       Time now) {
  const Forecast& forecast = task.forecast();
  if (!late_binding_ || !forecast.known || forecast.spread > largest_useful_spread ||
      std::ranges::all_of(options_, &Option::open)) {
    return std::nullopt;
  }
  // If the resource stays busy its estimate grows, so that in the end another looks better.
  const auto wait_for = [&](const Option& option) {
    return Hold{strictly_after(now, std::max(option.response() / 4, turnaround)),
                Hold::Reason::better};
  };
  const Duration time_left = task.job().deadline - now;
  const auto is_in_time = [&](const Option& option) { return option.response() <= time_left; };
  const auto is_open_in_time = [&](const Option& option) {
    return option.open && option.estimate.service() <= time_left;
  };
  if (const auto in_time = std::ranges::find_if(options_, is_in_time);
      task.own_tasks() == 1 && in_time != options_.end() &&
      std::ranges::none_of(options_, is_open_in_time)) {
    return wait_for(*in_time);
  }

  // The last task in the queue gains least from waiting, so a busy resource is judged as it sees
  // it.
  double throughput = 0;
  for (const Option& option : options_) {
    const double slots = 1.0 * option.resource->capacity.cores / task.job().needs().cpus;
    throughput += 1 / std::max(option.estimate.pace(slots).value(), 1e-9);
  }
  throughput *= static_cast<double>(resources) / static_cast<double>(options_.size());
  const double behind = task.job().is_array ? static_cast<double>(task.own_tasks() - 1)
                                            : queue_growth * static_cast<double>(task.tasks() - 1);
  for (Option& option : options_) {
    if (!option.open) {
      option.wait += Duration{behind / throughput};
      option.harm = task.job().is_array ? Duration{} : option.harm;
    }
  }
  const Duration lowest_cost = std::ranges::min(options_, {}, &Option::cost).cost();
  const auto best = std::ranges::max_element(
      options_, {}, [&](const Option& option) { return value_of(task, option, lowest_cost); });
  return best->open ? std::nullopt : std::optional{wait_for(*best)};
}

/// The cells have no say here. A busy resource is never taken, so its cell has learned nothing.
double EstimatePlacement::value_of(const Applicant& task, const Option& option,
                                   Duration lowest_cost) {
  const Feature bias = features_.bias(*option.resource, task.job().terms.job_class, learner_);
  return prior_of(task, option.cost(), lowest_cost) +
         (is_late(task) ? 0 : learner_.values().weight(bias));
}

Choice EstimatePlacement::choose(const Applicant& task, Time now) {
  const JobView& job = task.job();
  const auto cheapest = std::ranges::min_element(options_, {}, &Option::cost);
  std::vector<Action> actions;
  actions.reserve(options_.size());
  for (const Option& option : options_) {
    const double prior = prior_of(task, option.cost(), cheapest->cost());
    const Feature cell = PlacementFeatures::cell(option.estimate.service(),
                                                 option.wait + option.harm, job.deadline - now);
    const Feature bias = features_.bias(*option.resource, job.terms.job_class, learner_);
    actions.push_back(is_late(task) ? Action{prior, {}} : Action{prior, {cell, bias}});
  }
  decided_ = !is_late(task);
  const auto taken =
      decided_ ? options_.begin() + static_cast<std::ptrdiff_t>(learner_.decide(actions, now))
               : cheapest;
  const Action& action = actions[static_cast<std::size_t>(taken - options_.begin())];
  Choice choice{.resource = taken->resource,
                .rationale = {.learned = learner_.values().of(action) - action.prior()}};
  if (!task.forecast().known) {
    return choice;
  }
  choice.rationale.service = taken->estimate.service();
  choice.rationale.wait = taken->wait;
  options_.erase(taken);
  if (!options_.empty()) {
    const Option runner_up = std::ranges::min(options_, {}, &Option::response);
    choice.rationale.runner_up = runner_up.resource->name;
    choice.rationale.runner_up_response = runner_up.response();
  }
  return choice;
}

std::optional<Placement::Move> EstimatePlacement::better_place(const Applicant& task,
                                                               const ResourceView& here,
                                                               Candidates candidates, Time now) {
  list_options(task, candidates);
  std::erase_if(options_, [&](const Option& option) {
    return option.resource == &here || !option.room.starts();
  });
  if (options_.empty()) {
    return std::nullopt;
  }
  add_waits(task, now);
  const Option best = std::ranges::min(options_, {}, &Option::cost);
  // A wait of unknown length is expected to last as long again.
  const Estimate at_present = task.estimate_at(here);
  const Duration loss = task.forecast().known
                            ? best.response() + best.harm - at_present.cpu - at_present.output
                            : Duration{};
  return Move{best.resource, std::max(loss, best.estimate.input + turnaround)};
}

void EstimatePlacement::on_placed(const Placed& attempt) {
  if (std::exchange(decided_, false) && !attempt.late) {
    learner_.expect(attempt.ticket, attempt.job->deadline + turnaround);
  }
}

void EstimatePlacement::on_started(const Placed& attempt, Time /*now*/) {
  outside_.on_started(*attempt.resource);
}

void EstimatePlacement::on_withdrawn(const Placed& attempt, Time now) {
  outside_.on_withdrawn(*attempt.resource, now - attempt.sent, now);
}

void EstimatePlacement::on_reward(const Placed& attempt, bool met) {
  learner_.pay(attempt.ticket, met);
  if (attempt.late) {
    note_vacancy(attempt);
  }
}

void EstimatePlacement::on_ended(const Placed& attempt, const Result* result, Time now) {
  learner_.forget(attempt.ticket);
  if (result != nullptr) {
    outside_.on_result(*attempt.resource, *result, now);
  }
  note_vacancy(attempt);
}

void EstimatePlacement::note_vacancy(const Placed& attempt) {
  for (Vacancies& vacancies : vacancies_) {
    vacancies.add(attempt.resource->index);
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
