#include "broker/forecast/forecaster.hpp"

#include <algorithm>

#include "broker/task_set.hpp"

namespace gridq {
namespace {

// Each of the first two is under a tenth of what a live broker spends on such a thing.
constexpr double steps_per_question = 8;
constexpr double steps_per_result = 5;
constexpr double steps_per_second = 2000;
constexpr double most_steps_saved = 100'000;
/// As a share of the time until the end that a purchase plan expects.
constexpr double doubt_of_purchase = 0.15;

}  // namespace

bool Forecaster::can_afford_rehearsal() {
  const Time now = clock_.now();
  const double price = rehearsal_ ? rehearsal_->steps() : 0;
  credit_ += steps_per_question + steps_per_second * (now - std::exchange(credited_, now)).value();
  credit_ = std::min(credit_, std::max(most_steps_saved, price));
  return !rehearsal_ || credit_ >= price;
}

void Forecaster::refresh() {
  if (!can_afford_rehearsal()) {
    return;
  }
  rehearsal_.emplace(broker_, errors_, nullptr, clock_.now());
  prognoses_ = rehearsal_->prognoses();
  rehearsal_->detach();
  auto job = broker_.jobs.begin();
  for (Prognosis& prognosis : prognoses_) {
    while (job->first != prognosis.job) {
      ++job;
    }
    mark(prognosis, job->second);
  }
  credit_ -= rehearsal_->steps();
}

Prognosis Forecaster::behind_the_others(const Job& job, bool is_trial) {
  Duration ready;
  auto basis = EndForecast::Basis::none;
  for (const JobId id : job.blockers) {
    // Not `prognosis_of`, which would recurse along a chain.
    if (const Prognosis* const blocker = find(id)) {
      ready = std::max(ready, blocker->made + blocker->guess.end - clock_.now());
      basis = std::max(basis, blocker->basis == EndForecast::Basis::no_history
                                  ? EndForecast::Basis::rough
                                  : blocker->basis);
    }
  }
  Prognosis prognosis = rehearsal_->add(job, ready, is_trial, clock_.now());
  prognosis.basis = std::max(prognosis.basis, basis);
  return prognosis;
}

const Prognosis* Forecaster::find(JobId job) const {
  const auto found = std::ranges::lower_bound(prognoses_, job, {}, &Prognosis::job);
  return found != prognoses_.end() && found->job == job ? &*found : nullptr;
}

const Prognosis& Forecaster::prognosis_of(const Job& job) {
  if (!rehearsal_) {
    refresh();
  }
  if (const Prognosis* const known = find(job.view.id)) {
    return *known;
  }
  Prognosis prognosis = behind_the_others(job, false);
  mark(prognosis, job);
  return *prognoses_.insert(std::ranges::lower_bound(prognoses_, job.view.id, {}, &Prognosis::job),
                            prognosis);
}

void Forecaster::mark(Prognosis& prognosis, const Job& job) const {
  const bool at_risk = job.view.deadline < never && as_of_now(prognosis, job).at_risk;
  const bool is_stuck = prognosis.basis == EndForecast::Basis::stuck && !job.purchase.fits_pool;
  prognosis.marks = static_cast<JobMarks>((at_risk ? bit_of(JobMark::at_risk) : 0) |
                                          (is_stuck ? bit_of(JobMark::stuck) : 0));
}

EndForecast Forecaster::as_of_now(const Prognosis& prognosis, const Job& job) const {
  using Basis = EndForecast::Basis;
  const Time now = clock_.now();
  const auto from_now = [&](Duration time) {
    return std::max(prognosis.made + time - now, Duration{});
  };
  EndForecast forecast{.basis = prognosis.basis, .time_left = job.view.deadline - now};
  Duration feared = forecast.basis >= Basis::stuck ? forever : from_now(prognosis.guess.end);
  if (forecast.has_times()) {
    const auto [earliest, latest] = calibration_.interval_of(prognosis.guess);
    forecast.start = from_now(prognosis.start);
    forecast.end = from_now(prognosis.guess.end);
    forecast.earliest = from_now(earliest);
    forecast.latest = from_now(latest);
    forecast.more_slots = prognosis.more_slots;
    forecast.task_time = prognosis.task_time;
    feared = forecast.basis == Basis::learned ? forecast.latest : forecast.end;
  }
  forecast.at_risk = feared > forecast.time_left;
  add_purchase(forecast, job);
  return forecast;
}

/// A rehearsal knows only the cheapest resources that are there.
void Forecaster::add_purchase(EndForecast& forecast, const Job& job) const {
  using Basis = EndForecast::Basis;
  const Purchase purchase = purchase_of_(job);
  forecast.cost = job.spent + purchase.cost;
  if (forecast.basis == Basis::held) {
    return;
  }
  const bool is_known = broker_.grid.estimator.prospect_of(job.view).known;
  if (purchase.end < never && is_known) {
    const Duration end = std::max(purchase.end - clock_.now(), Duration{});
    forecast = {.basis = Basis::learned,
                .end = end,
                .earliest = end * (1 - doubt_of_purchase),
                .latest = end * (1 + doubt_of_purchase),
                .time_left = forecast.time_left,
                // More is bought as the deadline nears, if the plan proves too hopeful.
                .at_risk = end > forecast.time_left * (1 + doubt_of_purchase),
                .cost = forecast.cost};
    forecast.end = forecast.at_risk ? end : std::min(end, forecast.time_left);
  } else if (purchase.fits_pool && forecast.basis == Basis::stuck && !purchase.lacks_money) {
    forecast.basis = is_known ? Basis::none : Basis::no_history;
    forecast.at_risk = forecast.is_overdue();
  }
}

EndForecast Forecaster::of(const Job& job) {
  if (job.open_tasks == 0 || job.view.needs().is_replica()) {
    return {};
  }
  return as_of_now(prognosis_of(job), job);
}

EndForecast Forecaster::promise(const Job& job) {
  refresh();
  const EndForecast forecast = of(job);
  if (forecast.has_times()) {
    Calibration::Guess guess = prognosis_of(job).guess;
    guess.end = forecast.end;
    calibration_.expect(job.view.id, guess, clock_.now());
  }
  return forecast;
}

EndForecast Forecaster::preview(const JobTerms& terms) {
  const Time now = clock_.now();
  const std::uint64_t tasks = TaskSet{terms.tasks}.size();
  Job job{.view = {.id = JobId{std::numeric_limits<std::uint64_t>::max()},
                   .terms = terms,
                   .submitted = now,
                   .deadline = now + terms.deadline,
                   .is_array = tasks > 1,
                   .data_size = terms.data_size > Bytes{} ? terms.data_size : terms.input_size},
          .open_tasks = tasks,
          .served = now};
  FairShare shares = broker_.grid.shares;
  job.account = &shares.account_of(terms.user);
  for (const std::vector<JobId>* others : {&terms.after, &terms.after_each, &terms.after_any}) {
    job.blockers.insert(job.blockers.end(), others->begin(), others->end());
  }
  if (!can_afford_rehearsal()) {
    return as_of_now(behind_the_others(job, true), job);
  }
  const Rehearsal trial{broker_, errors_, &job, now};
  credit_ -= trial.steps();
  return as_of_now(trial.prognoses().back(), job);
}

void Forecaster::on_result(const Assignment& task, const Result& result) {
  credit_ += steps_per_result;
  if (result.ending.succeeded() && !task.job->needs().is_replica()) {
    errors_.on_result(broker_.grid.estimator, task, result.usage, clock_.now());
  }
}

void Forecaster::on_closed(JobId job, bool succeeded) {
  errors_.on_closed(job);
  calibration_.on_closed(job, succeeded, clock_.now());
}

}  // namespace gridq
