#include "broker/dispatch/estimator.hpp"

#include <algorithm>
#include <cmath>

namespace gridq {
namespace {

// Variances of logarithms: before any result, and what each result adds for the next.
constexpr double resource_prior = 0.25;
constexpr double pairing_prior = 0.3;
/// The first program on a resource speaks mostly of the resource.
constexpr double first_pairing_prior = 0.05;
constexpr double scatter_prior = 0.25;
constexpr double resource_drift = 0.001;
constexpr double pairing_drift = 0.0001;
/// As a share of the program's scatter.
constexpr double level_drift = 0.01;
constexpr double least_scatter = 1e-3;

/// A result counts against a resource for at most this many variances.
constexpr double largest_surprise = 4;
/// Programs that scatter more than this are slower to show that a resource has changed.
constexpr double telling_scatter = 0.3;

/// Orders tasks on a grid where nothing has ended yet.
constexpr Duration first_guess{60};
constexpr Duration instant{1e-6};
/// A program's peak of memory fades by this with each run that needs less.
constexpr double memory_fade = 0.7;
constexpr std::size_t most_terms = 200'000;

Duration from_log(double logarithm) { return Duration{std::exp(logarithm)}; }

Bytes bytes_of(double amount) { return Bytes{static_cast<std::uint64_t>(std::min(amount, 1e18))}; }

Bytes usual_peak(Bytes before, Bytes latest) {
  return std::max(latest, bytes_of(before.real() * memory_fade));
}

}  // namespace

void Estimator::Term::correct(double error, double total_variance, double drift) {
  const double gain = variance / total_variance;
  mean += gain * error;
  variance = (1 - gain) * variance + drift;
}

Estimator::Estimator(const PolicySettings& policy) {
  if (policy.prediction) {
    predictions_.emplace();
  }
}

Estimator::Prospect Estimator::prospect_of(const JobView& job) const {
  Prospect prospect;
  const auto program = programs_.find(job.terms.name);
  if (program == programs_.end()) {
    const Duration usual = first_runs_.known() ? from_log(first_runs_.mean()) : first_guess;
    prospect.typical = std::min(usual, job.terms.time_limit);
    prospect.most = job.terms.time_limit;
    return prospect;
  }
  const auto& by_request = program->second.by_request;
  const Habit* closest = &program->second.habit;
  if (const auto array = arrays_.find(job.id); array != arrays_.end()) {
    closest = &array->second;
  } else if (const auto alike = by_request.find({job.needs().cpus, job.terms.time_limit});
             alike != by_request.end()) {
    closest = &alike->second;
  }
  const Habit& habit = *closest;
  prospect.program = &program->second;
  prospect.habit = &habit;
  prospect.known = true;
  prospect.typical = from_log(habit.level.mean + habit.places.mean());
  prospect.spread = std::sqrt(habit.scatter.mean());
  if (const auto curves = predictions_ ? predictions_->trusted(job.terms.name) : std::nullopt) {
    prospect.curves = curves->times;
    prospect.typical = std::max(curves->times->predict({}, job.data_size), instant);
    prospect.spread = curves->error;
  }
  prospect.most = std::min(prospect.typical * std::exp(prospect.spread), job.terms.time_limit);
  prospect.typical = std::min(prospect.typical, job.terms.time_limit);
  prospect.memory = habit.memory;
  prospect.output = bytes_of(habit.output.mean());
  return prospect;
}

Duration Estimator::time_on(const Program& program, const Habit& habit, AgentId resource) const {
  const auto mean_in = [&](const auto& terms) {
    const auto term = terms.find(resource);
    return term == terms.end() ? 0 : term->second.mean;
  };
  return from_log(habit.level.mean + mean_in(resources_) + mean_in(program.on));
}

Estimate Estimator::estimate(const Prospect& prospect, const JobView& job,
                             const ResourceView& resource) const {
  Estimate estimate{.input = job.terms.input_size / resource.rate,
                    .output = prospect.output / resource.rate};
  const auto speed = resources_.find(resource.family_id());
  estimate.speed = speed != resources_.end() ? std::exp(-speed->second.mean) : 1;
  if (prospect.curves != nullptr) {
    estimate.tried = prospect.curves->has_run_on(resource.family());
    estimate.cpu = std::max(prospect.curves->predict(resource.family(), job.data_size), instant);
  } else if (prospect.known) {
    const Program& program = *prospect.program;
    const auto pairing = program.on.find(resource.family_id());
    estimate.tried = pairing != program.on.end();
    estimate.doubt = std::sqrt(estimate.tried ? pairing->second.variance : pairing_prior);
    // A time limit makes a task shorter on all resources alike, and none of them faster.
    const Habit& habit = *prospect.habit;
    const double limited = prospect.typical / from_log(habit.level.mean + habit.places.mean());
    estimate.cpu = time_on(program, habit, resource.family_id()) * limited;
    if (estimate.tried) {
      estimate.lately =
          from_log(habit.level.mean + std::ranges::min(pairing->second.latest)) * limited;
    }
  } else {
    estimate.tried = speed != resources_.end();
    estimate.cpu = prospect.typical / estimate.speed;
  }
  return estimate;
}

double Estimator::speed_of(AgentId resource) const {
  const auto term = resources_.find(resource);
  return term == resources_.end() ? 1 : std::exp(-term->second.mean);
}

Estimator::Sample Estimator::sample_of(const Placed& attempt, Duration time) {
  const JobView& job = *attempt.job;
  return {job.terms.name,
          {job.needs().cpus, job.terms.time_limit},
          job.is_array ? std::optional{job.id} : std::nullopt,
          attempt.resource->family_id(),
          time};
}

void Estimator::on_result(const Placed& attempt, const Result& result) {
  const Duration time = prediction::service_in(result.usage);
  if (result.ending.succeeded()) {
    learn_success(sample_of(attempt, time), attempt.resource->family(), attempt.data_size,
                  result.usage.peak_memory, result.output_size);
  } else {
    learn_if_longer(attempt, time);
  }
}

void Estimator::on_progress(const Placed& attempt, Duration attained) {
  learn_if_longer(attempt, attained);
}

/// A task that was cut short shows only that it needs longer, so failing never looks fast.
void Estimator::learn_if_longer(const Placed& attempt, Duration time) {
  const JobView& job = *attempt.job;
  const Prospect prospect = prospect_of(job);
  if (prospect.known &&
      time > estimate(prospect, job, *attempt.resource).cpu * std::exp(prospect.spread)) {
    learn(sample_of(attempt, time));
  }
}

void Estimator::recall(const HistoryRecord& record) {
  if (record.state == TaskState::completed) {
    learn_success({record.name,
                   {record.needs.cpus, record.time_limit},
                   std::nullopt,
                   agent_id(record.resource),
                   prediction::service_in(record.usage)},
                  record.resource, record.data_size, record.usage.peak_memory, record.output_size);
  }
}

void Estimator::learn_success(const Sample& sample, const std::string& resource, Bytes size,
                              Bytes memory, Bytes output) {
  if (const auto program = programs_.find(sample.name);
      predictions_ && program != programs_.end()) {
    predictions_->add(sample.name, resource, {size, sample.time},
                      time_on(program->second, program->second.habit, sample.resource));
  }
  for (Habit* habit : learn(sample)) {
    habit->memory = usual_peak(habit->memory, memory);
    habit->output.add(output.real());
  }
}

std::array<Estimator::Habit*, 2> Estimator::learn(const Sample& sample) {
  const double seen = std::log(std::max(sample.time, instant).value());
  if (terms_ > most_terms) {
    forget_older_half();
  }
  const auto [entry, is_new] = programs_.try_emplace(sample.name);
  Program& program = entry->second;
  program.used = ++samples_;
  if (is_new) {
    first_runs_.add(seen);
  }
  const double prior = resources_.contains(sample.resource) ? pairing_prior : first_pairing_prior;
  Term& resource = resources_.try_emplace(sample.resource, Term{0, resource_prior}).first->second;
  const auto [found, is_first_there] = program.on.try_emplace(sample.resource, Pairing{{0, prior}});
  Pairing& pairing = found->second;
  Habit& closest = sample.array ? arrays_[*sample.array] : program.by_request[sample.request];
  terms_ += (is_first_there ? 1 : 0) + (sample.array || closest.scatter.known() ? 0 : 1);
  const std::array habits{&closest, &program.habit};

  // The closer habit says what the resource has to do with it, unless that one is new.
  bool is_closest = true;
  for (Habit* habit : habits) {
    const double error = seen - habit->level.mean - resource.mean - pairing.mean;
    if (!habit->scatter.known()) {
      const double scatter = std::max(program.habit.scatter.mean(), scatter_prior);
      habit->scatter.add(scatter);
      habit->level = {error, scatter};
      habit->places.add(resource.mean + pairing.mean);
      continue;
    }
    const double scatter = std::max(habit->scatter.mean(), least_scatter);
    const double unsure = is_closest ? resource.variance + pairing.variance : 0;
    const double total = habit->level.variance + unsure + scatter;
    habit->scatter.add(error * error * scatter / total);
    // An outlier must not pass for a change of speed.
    const double robust = std::max(total, error * error / largest_surprise);
    habit->level.correct(error, total, level_drift * scatter);
    if (is_closest) {
      resource.correct(error, robust, resource_drift * std::min(1.0, telling_scatter / scatter));
      pairing.correct(error, robust, pairing_drift);
    }
    habit->places.add(resource.mean + pairing.mean);
    is_closest = false;
  }
  pairing.latest = {pairing.latest[1], seen - closest.level.mean};
  return habits;
}

void Estimator::forget_older_half() {
  std::vector<std::uint64_t> uses;
  uses.reserve(programs_.size());
  for (const auto& [name, program] : programs_) {
    uses.push_back(program.used);
  }
  std::ranges::sort(uses);
  const std::uint64_t last_forgotten = uses[(uses.size() - 1) / 2];
  std::erase_if(programs_, [&](const auto& named) { return named.second.used <= last_forgotten; });
  terms_ = 0;
  for (const auto& [name, program] : programs_) {
    terms_ += program.on.size() + program.by_request.size();
  }
}

}  // namespace gridq
