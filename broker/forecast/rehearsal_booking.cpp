#include <algorithm>
#include <cmath>

#include "broker/forecast/rehearsal.hpp"

namespace gridq {
namespace {

/// The mean of scattered times is above their median. A few outliers must not make it much more.
double mean_over_median(double scatter) { return std::min(std::exp(scatter * scatter / 2), 2.0); }

/// A large array is booked in runs of tasks that each take this share of the time that it has left.
constexpr double share_per_run = 0.25;
/// As the placement does, a task avoids pausing others at this share of its length.
constexpr double pausing_cost = 0.5;

}  // namespace

/// These two return whether all of the part is booked.
bool Rehearsal::book_task(Part& part) {
  Plan& plan = *part.plan;
  Machine& machine = machines_[part.task->resource->index];
  const double cores = std::min(1.0 * part.task->threads(), machine.all.cores);
  machine.unbooked_cores -= part.has_cores ? part.task->threads() : 0;
  const Duration work = part.work;
  const Duration end = machine.free.fill(cores, from_, until_, part.work);
  steps_ += 1 + static_cast<double>(machine.free.size()) / 16;
  if (part.work < work) {
    const Duration start = std::max(end - (work - part.work), from_);
    note_end(plan, part.has_cores ? from_ : start, end, work);
    note_booking(plan, machine, start, end, 1);
  }
  part.has_cores = end >= until_;
  plan.tasks_in_time += part.work <= Duration{} && end <= time_for(plan) ? 1 : 0;
  return part.work <= Duration{};
}

bool Rehearsal::can_start(Plan& plan) const {
  if (plan.slots < 1) {
    plan.basis = std::max(plan.basis, EndForecast::Basis::stuck);
  }
  if (!plan.job->view.terms.held.empty() || broker_.grid.starts_paused) {
    plan.basis = EndForecast::Basis::held;
  }
  return plan.basis < EndForecast::Basis::stuck;
}

bool Rehearsal::book_waiting(Part& part) {
  Plan& plan = *part.plan;
  if (!can_start(plan)) {
    return true;
  }
  const Rank& rank = part.contender.rank;
  const Duration late_from = rank.band == Band::timely && !rank.has_turn
                                 ? from_ + part.claim.time_left - part.claim.least_run_time
                                 : forever;
  std::vector<Option> options = is_spent() ? std::vector<Option>{} : options_for(plan);
  double throughput = 0;
  for (const Option& option : options) {
    throughput += option.machine->all.holds(option.needs) / option.pace.value() *
                  (plan.slots / plan.pool->slots);
  }
  Duration last_start;
  while (plan.waiting > 0 && !is_spent()) {
    Option& best = *std::ranges::min_element(options, {}, &Option::cost);
    steps_ += static_cast<double>(options.size()) / 64;
    if (best.gap.start >= late_from) {
      reorder_by(late_from);
    }
    if (best.gap.start >= until_) {
      return false;
    }
    const Duration horizon = std::min(until_, orders_left_ > 0 ? late_from : forever);
    last_start = best.gap.start;
    book_batch(plan, best,
               std::min(Duration{share_per_run * static_cast<double>(plan.waiting) / throughput},
                        horizon - last_start));
    for (Option& option : plan.lanes != nullptr ? std::span{options} : std::span{&best, 1}) {
      look_again(option, plan);
    }
  }
  if (plan.waiting > 0) {
    last_start = pour(plan);
  }
  if (plan.ready == Duration{}) {
    Duration& through = plan.pool->through[place_on_clock(rank)];
    through = std::max(through, last_start);
  }
  return true;
}

std::vector<Rehearsal::Option> Rehearsal::options_for(const Plan& plan) {
  const JobView& job = plan.job->view;
  const Needs& needs = job.needs();
  const bool goes_by_history = needs.memory == Bytes{} && broker_.grid.rules.binds_late;
  const double memory = (goes_by_history ? plan.prospect.memory : needs.memory).real();
  std::vector<Option> options;
  options.reserve(plan.pool->machines.size());
  for (Machine* machine : plan.pool->machines) {
    const Duration length =
        length_of(plan, broker_.grid.estimator.estimate(plan.prospect, job, *machine->resource));
    options.push_back({.machine = machine,
                       .needs = {std::max(1.0 * needs.cpus, 1.0),
                                 std::min(memory, machine->all.memory), needs.gpu_amount()},
                       .length = length,
                       .pace = length * mean_over_median(plan.doubt.scatter)});
    look_again(options.back(), plan);
  }
  return options;
}

void Rehearsal::look_again(Option& option, const Plan& plan) {
  const Machine& machine = *option.machine;
  Skyline::Gap& gap = option.gap;
  Skyline::Gap lane{std::max(plan.ready, from_), forever.value(), forever};
  if (plan.lanes != nullptr) {
    lane = plan.lanes->gap_for(plan.lane, lane.start, option.pace);
  }
  gap = machine.free.gap_for(option.needs, lane.start, option.pace);
  gap.slots = std::min(gap.slots, lane.slots);
  const bool pauses_others =
      machine.unbooked_cores > 0 && (gap.slots - 1) * option.needs.cores < machine.unbooked_cores;
  option.cost = gap.start + option.length * (pauses_others ? 1 + pausing_cost : 1);
  steps_ += 1 + static_cast<double>(machine.free.size()) / 16;
}

/// Fills the gap's slots, each with as many tasks in a row as start within `span`.
void Rehearsal::book_batch(Plan& plan, Option& option, Duration span) {
  const Skyline::Gap& gap = option.gap;
  const auto waiting = static_cast<double>(plan.waiting);
  const double slots = std::min(gap.slots, waiting);
  const double in_a_row =
      std::max(std::floor(std::min(std::min(span, gap.lasts) / option.pace, waiting / slots)), 1.0);
  const Duration last_start = gap.start + option.pace * (in_a_row - 1);
  option.machine->free.book(option.needs * slots, gap.start, last_start + option.pace);
  note_end(plan, gap.start, last_start + option.length, option.length);
  note_booking(plan, *option.machine, gap.start, last_start + option.length, slots);
  plan.tasks_in_time +=
      slots * std::clamp(std::floor((time_for(plan) - gap.start) / option.pace), 0.0, in_a_row);
  plan.waiting -= static_cast<std::uint64_t>(slots * in_a_row);
  if (plan.lanes != nullptr) {
    plan.lanes->book(plan.lane * slots, gap.start, last_start + option.pace);
  }
}

/// Spreads the tasks evenly over their resources, like a liquid. Returns when the last one starts.
Duration Rehearsal::pour(Plan& plan) {
  Pool& pool = *plan.pool;
  if (poured_last_ != &pool) {
    share_level();
    poured_last_ = &pool;
    Duration sum;
    for (Machine* machine : pool.machines) {
      machine->level = machine->level.value_or(machine->free.mean_level(machine->all.cores));
      sum += *machine->level;
    }
    pool.level = std::max(pool.level, sum / static_cast<double>(pool.machines.size()));
    steps_ += static_cast<double>(pool.machines.size()) / 4;
  }
  const auto tasks = static_cast<double>(std::exchange(plan.waiting, 0));
  const Duration length = length_of(plan, {.cpu = plan.prospect.typical});
  const Duration pace = length * mean_over_median(plan.doubt.scatter);
  const Duration start = std::max(pool.level, plan.ready);
  const Duration last_start = start + pace * (std::ceil(tasks / plan.slots) - 1);
  note_end(plan, start, last_start + length, length);
  plan.tasks_in_time += std::clamp((time_for(plan) - start) / pace * plan.slots, 0.0, tasks);
  if (pool.machines.front()->guessed && plan.basis == EndForecast::Basis::learned) {
    plan.basis = EndForecast::Basis::rough;
  }
  pool.machines.front()->guessed = pool.machines.front()->guessed || !plan.prospect.known;
  pool.level += pace * (tasks / pool.slots);
  poured_core_time_ += pace * (tasks * plan.job->view.needs().cpus);
  return last_start;
}

/// What was poured into one pool also delays the others that share its resources.
void Rehearsal::share_level() {
  if (poured_last_ == nullptr) {
    return;
  }
  double cores = 0;
  for (const Machine* machine : poured_last_->machines) {
    cores += machine->all.cores;
  }
  for (Machine* machine : poured_last_->machines) {
    *machine->level += poured_core_time_ / cores;
  }
  poured_core_time_ = {};
}

}  // namespace gridq
