#include "broker/placement/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "agents/learning/footprint.hpp"

namespace gridq {
namespace {

constexpr double prior_slope = 0.3;
/// Keeps differences that are tiny beside the horizon from looking large.
constexpr double negligible = 0.01;
constexpr double most_ahead_per_core = 32;
/// On a large grid it is the broker that limits the rate, and longer queues only slow that down.
constexpr double most_ahead_in_all = 2048;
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
/// Those that differ more than this say too little to be charged for.
constexpr double largest_priced_spread = 1;
/// Of the logarithm of the work that a program takes on two resources: less is taken for chance.
constexpr double least_waste = 0.2;
/// The fixed rule's factor under `estimate`, unless the config has one.
constexpr double usual_congestion_price = 1;
/// An idle resource's estimate fades over this many horizons, so that it is tried again.
constexpr double idle_fade = 100;
constexpr double deepest_fade = 0.1;
/// One that has never had the program is taken to need this share of the estimate.
constexpr double optimism = 0.5;
/// A program is well known once its doubt is this low somewhere. Elsewhere it is then taken to be
/// faster by so many times the further doubt, or two unlucky runs would keep it away for good.
constexpr double well_known = 0.15;
constexpr double benefit_of_doubt = 3;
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

bool is_predictable(const Applicant& task) {
  return task.forecast().known && task.forecast().spread < largest_priced_spread;
}

/// Whether a program gains more from the first resource over the second than programs in general.
bool suits_better(const Estimate& first, const Estimate& second) {
  return std::log((second.cpu * second.speed) / (first.cpu * first.speed)) >
         least_waste + first.doubt + second.doubt;
}

Duration own_wait_at(const Applicant& task, const ResourceView& resource, const Room& room) {
  if (room.starts()) {
    return {};
  }
  // Behind tiny tasks their pace is as good a guide, and far cheaper than a look at each.
  const Duration by_pace = room.pace * room.lacking;
  return room.permitted && room.pace < turnaround / 10 ? by_pace : task.wait_at(resource);
}

/// Choosing for each of many tiny tasks would take longer than running them.
std::uint32_t followers_of(const Applicant& task, const Estimate& estimate, double spare,
                           double resources) {
  constexpr double most_followers = 128;
  const Needs& needs = task.job().needs();
  if (estimate.service() > turnaround / 4 || needs.gpus > 0 || needs.memory > Bytes{}) {
    return 0;
  }
  const double even_part = static_cast<double>(task.own_tasks()) / resources;
  return static_cast<std::uint32_t>(
      std::clamp(std::min(spare / needs.cpus - 1, even_part / 4), 0.0, most_followers));
}

/// No choice changes the reward of a late task, so nothing that was learned applies to it.
bool is_late(const Applicant& task) { return task.rank().band == Band::late; }

}  // namespace

EstimatePlacement::EstimatePlacement(const PlacementContext& context, Learner learner,
                                     bool learning)
    : late_binding_(context.settings.policy.late_binding),
      learning_(learning),
      random_(Random{context.random}.next()),
      prices_(learning ? context.settings.policy.congestion_price
                       : context.settings.policy.congestion_price.value_or(usual_congestion_price)),
      features_(context.settings.classes),
      learner_(std::move(learner)),
      vacancies_(context.settings.classes.size()) {}

EstimatePlacement::Option EstimatePlacement::option_at(const Applicant& task,
                                                       const ResourceView& resource) const {
  Option option{&resource, task.estimate_at(resource), task.room_at(resource)};
  const Room& room = option.room;
  // Enough tasks go ahead to keep the cores busy while results and new tasks travel.
  const Duration travel = option.estimate.input + option.estimate.output + turnaround;
  const double cores = resource.capacity.cores;
  const double ahead =
      std::min(travel / room.pace,
               std::clamp(most_ahead_in_all / resources_, 2 * cores, most_ahead_per_core * cores));
  option.spare = ahead - room.lacking;
  option.open = room.starts() || (room.permitted && (room.lacking - 1 + least_gain < ahead ||
                                                     (!late_binding_ && option.estimate.tried)));
  return option;
}

/// Returns whether one of them is open.
bool EstimatePlacement::list_options(const Applicant& task, Candidates candidates) {
  options_.clear();
  resources_ = static_cast<double>(candidates.size());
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
  double least_doubt = well_known;
  for (const Option& option : options_) {
    least_doubt = std::min(least_doubt, option.estimate.doubt);
  }
  for (Option& option : options_) {
    const auto& [resource, estimate, room] =
        std::tie(*option.resource, option.estimate, option.room);
    Duration own_wait = own_wait_at(task, resource, room);
    if (const auto line = lines_.find(resource.index);
        line != lines_.end() && !option.open && is_predictable(task)) {
      own_wait += line->second.core_time / resource.capacity.cores;
    }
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
    if (least_doubt < well_known && is_predictable(task)) {
      const double hope = std::exp(benefit_of_doubt * (least_doubt - estimate.doubt));
      option.hope = std::min(option.hope, std::max(hope, optimism));
    }
  }
}

Duration EstimatePlacement::shortest_service() const {
  Duration shortest = forever;
  for (const Option& option : options_) {
    shortest = std::min(shortest, option.estimate.service());
  }
  return std::max(shortest, turnaround * 4);
}

double EstimatePlacement::crowd_at(const Applicant& task, const Option& option, Time now) const {
  const ResourceView& resource = *option.resource;
  const Needs& needs = task.job().needs();
  const double cores = resource.capacity.cores;
  const double threads = std::accumulate(resource.threads.begin(), resource.threads.end(),
                                         outside_.threads_at(resource, horizon_of(task), now));
  const auto line = lines_.find(resource.index);
  // Each of a wide task's cores finds the resource fuller than the one before.
  const double coming = (line != lines_.end() ? line->second.cores : 0) +
                        (footprint_of(needs, resource.capacity) - 1) / 2;
  return std::max(threads / cores, needs.gpus > 0 ? option.room.gpu_fullness : 0) + coming / cores;
}

void EstimatePlacement::add_charges(const Applicant& task, Time now) {
  if (!is_predictable(task)) {
    return;
  }
  const Duration time_left = task.job().deadline - now;
  const Duration shortest = shortest_service();
  double cores = 0;
  double speed = 0;
  for (const Option& option : options_) {
    cores += option.resource->capacity.cores;
    speed += option.resource->capacity.cores * option.estimate.speed;
  }
  for (Option& option : options_) {
    const Estimate& estimate = option.estimate;
    const Prices::Use use{
        .core_time = estimate.cpu * footprint_of(task.job().needs(), option.resource->capacity),
        .crowd = crowd_at(task, option, now),
        .speed = estimate.speed * cores / speed,
        .shortest = shortest,
        .has_deadline = time_left < forever};
    option.price = prices_.charge(*option.resource, use, now);
    if (time_left < forever && !is_late(task)) {
      const Duration more = std::max(estimate.lately - estimate.cpu, Duration{});
      option.risk = risk_of(estimate.service() + more, time_left - option.wait, shortest);
    }
  }
}

Decision EstimatePlacement::place(const Applicant& task, Candidates candidates, Time now) {
  const bool has_room = list_options(task, candidates);
  if (!has_room && late_binding_) {
    return Hold{.reason = Hold::Reason::no_room};
  }
  add_waits(task, now);
  add_charges(task, now);
  const Duration shortest = shortest_service();
  if (const std::optional<Hold> hold = hold_for_better(task, now)) {
    return *hold;
  }
  if (has_room) {
    std::erase_if(options_, std::not_fn(&Option::open));
  }
  Choice choice = choose(task, now);
  if (task.forecast().known) {
    // An array is as pressing as a job of its whole length.
    const double slots = resources_ * choice.resource->capacity.cores / task.job().needs().cpus;
    const double rounds = std::ceil(static_cast<double>(task.own_tasks()) / slots);
    choice.bid.weight = 1 / (shortest.value() * rounds);
  }
  return choice;
}

Hold EstimatePlacement::keep_for(const Applicant& task, const Option& option, Hold::Reason reason,
                                 Time now) {
  const double cores = footprint_of(task.job().needs(), option.resource->capacity) *
                       static_cast<double>(task.own_tasks());
  Line& line = lines_[option.resource->index];
  line = {line.cores + cores, line.core_time + option.estimate.cpu * cores};
  // If the resource stays busy its estimate grows, so that in the end another looks better.
  return {strictly_after(now, std::max(option.response() / 4, turnaround)), reason};
}

std::optional<Hold> EstimatePlacement::hold_for_better(const Applicant& task, Time now) {
  const Forecast& forecast = task.forecast();
  if (!late_binding_ || !forecast.known || forecast.spread > largest_useful_spread ||
      task.rank().has_turn || std::ranges::all_of(options_, &Option::open)) {
    return std::nullopt;
  }
  const Duration time_left = task.job().deadline - now;
  const auto is_in_time = [&](const Option& option) { return option.response() <= time_left; };
  const auto is_open_in_time = [&](const Option& option) {
    return option.open && option.estimate.service() <= time_left;
  };
  if (const auto in_time = std::ranges::find_if(options_, is_in_time);
      task.own_tasks() == 1 && in_time != options_.end() &&
      std::ranges::none_of(options_, is_open_in_time)) {
    return keep_for(task, *in_time, Hold::Reason::better, now);
  }

  // The last task in the queue gains least from waiting, so a busy resource is judged as it sees
  // it.
  double throughput = 0;
  for (const Option& option : options_) {
    const double slots = 1.0 * option.resource->capacity.cores / task.job().needs().cpus;
    throughput += 1 / std::max(option.estimate.pace(slots).value(), 1e-9);
  }
  throughput *= resources_ / static_cast<double>(options_.size());
  const double behind = task.job().is_array ? static_cast<double>(task.own_tasks() - 1)
                                            : queue_growth * static_cast<double>(task.tasks() - 1);
  // A queue is no reason to waste a resource on a program that it does not suit.
  const Estimate fallback = std::ranges::min(options_, {}, [](const Option& option) {
                              return std::pair{!option.open, option.cost()};
                            }).estimate;
  const auto is_suited = [&](const Option& option) {
    return !task.job().is_array && time_left == forever && is_predictable(task) &&
           suits_better(option.estimate, fallback);
  };
  for (Option& option : options_) {
    if (!option.open) {
      option.wait += Duration{is_suited(option) ? 0 : behind / throughput};
      option.harm = task.job().is_array ? Duration{} : option.harm;
    }
  }
  const Duration lowest_cost = std::ranges::min(options_, {}, &Option::cost).cost();
  const auto best = std::ranges::max_element(
      options_, {}, [&](const Option& option) { return value_of(task, option, lowest_cost); });
  if (best->open) {
    return std::nullopt;
  }
  return keep_for(task, *best, is_suited(*best) ? Hold::Reason::suited : Hold::Reason::better, now);
}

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
    const Feature bias = features_.bias(*option.resource, job.terms.job_class, learner_);
    actions.push_back(is_late(task) ? Action{prior, {}} : Action{prior, {bias}});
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
  choice.rationale.price = taken->price + taken->harm;
  choice.rationale.risk = taken->risk;
  choice.followers = followers_of(task, taken->estimate, taken->spare, resources_);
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
    // By then a late task's reward has little left to fall.
    const JobView& job = *attempt.job;
    learner_.expect(attempt.ticket, job.deadline + job.terms.deadline + turnaround);
  }
}

void EstimatePlacement::on_started(const Placed& attempt, Time /*now*/) {
  outside_.on_started(*attempt.resource);
}

void EstimatePlacement::on_withdrawn(const Placed& attempt, Time now) {
  outside_.on_withdrawn(*attempt.resource, now - attempt.sent, now);
}

void EstimatePlacement::on_reward(const Placed& attempt, bool met) {
  if (attempt.job->deadline < never) {
    prices_.on_deadline(attempt.late);
  }
  if (!met) {
    learner_.miss(attempt.ticket);
  }
  if (attempt.late) {
    note_vacancy(attempt);
  }
}

void EstimatePlacement::on_grade(const Placed& attempt, double spent) {
  learner_.pay(attempt.ticket, spent);
}

void EstimatePlacement::on_ended(const Placed& attempt, const Result* result, Time now) {
  learner_.forget(attempt.ticket);
  if (result != nullptr) {
    outside_.on_result(*attempt.resource, *result, now);
    prices_.on_result(*attempt.resource, result->price, now);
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
