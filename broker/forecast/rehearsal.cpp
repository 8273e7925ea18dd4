#include "broker/forecast/rehearsal.hpp"

#include <algorithm>
#include <cmath>

namespace gridq {
namespace {

using Basis = EndForecast::Basis;

constexpr double steps_per_plan = 4;
/// Standard deviations of logarithms: of a wait, of one behind guessed work, and of any time.
constexpr double doubt_of_wait = 0.1;
constexpr double doubt_of_guess = 1;
constexpr double least_doubt = 0.02;
/// A number of cores is only advice, so a task that ends this much late counts as in time.
constexpr double advice_tolerance = 1.03;

/// The median time that a task still needs, if the logarithms of such times are normal.
Duration rest_of(Duration median, double scatter, Duration ran) {
  if (ran <= Duration{}) {
    return median;
  }
  const double spread = std::max(scatter, 1e-3);
  const double reached = std::log(ran / median) / spread;
  const double further = (reached + std::sqrt(reached * reached + 1.8)) / 2;
  return std::max({median * std::exp(spread * further) - ran, (ran - median) / 2, turnaround});
}

/// The median of the largest of so many normal numbers, within a tenth.
double largest_of(double count) { return 1.1 * (std::sqrt(2 * std::log(count) + 1) - 1); }

Amounts amounts_of(const Capacity& capacity) {
  return {1.0 * capacity.cores, capacity.memory.real(), 1.0 * capacity.gpus};
}

}  // namespace

Rehearsal::Rehearsal(const BrokerView& broker, const EstimateErrors& errors, const Job* newcomer,
                     Time now)
    : broker_(broker), errors_(errors), newcomer_(newcomer), now_(now) {
  for (const ResourceState& resource : broker.roster.resources()) {
    const Amounts all = amounts_of(resource.capacity);
    machines_.push_back({&resource, all, Skyline{all}});
    all_cores_ += resource.usable() ? all.cores : 0;
  }
  plans_.reserve(broker.jobs.size() + 1);
  for (const auto& [id, job] : broker.jobs) {
    if (job.open_tasks > 0 && !job.view.needs().is_replica()) {
      plans_.push_back(plan_for(job));
    }
  }
  if (newcomer != nullptr) {
    plans_.push_back(plan_for(*newcomer));
  }
  for (const auto& [task, attempt] : broker.attempts.all()) {
    if (Plan* const plan = find_plan(task.job)) {
      add_task(*plan, attempt.placed);
    }
  }
  for (Plan& plan : plans_) {
    if (plan.waiting > 0) {
      parts_.push_back({&plan});
      ++plan.open_parts;
    }
  }
  steps_ += static_cast<double>(machines_.size() + parts_.size()) +
            steps_per_plan * static_cast<double>(plans_.size());
  copy_shares();
  play();
}

Rehearsal::Plan Rehearsal::plan_for(const Job& job) {
  Plan plan{.job = &job,
            .prospect = broker_.grid.estimator.prospect_of(job.view),
            .doubt = errors_.doubt_of(job.view),
            .pool = &pool_for(job),
            .waiting = job.open_tasks};
  plan.basis = plan.prospect.known ? Basis::learned : Basis::no_history;
  apply_limits(plan);
  plan.ready = std::max(job.view.submitted + job.view.terms.not_before - now_, Duration{});
  const auto open_among = [&](const std::vector<JobId>& others) {
    return static_cast<std::size_t>(std::ranges::count_if(others, [&](JobId other) {
      const auto open = broker_.jobs.find(other);
      return open != broker_.jobs.end() && open->second.open_tasks > 0;
    }));
  };
  // Tasks that each wait for one task are taken to wait for all of that task's job.
  plan.blockers =
      open_among(job.blockers) + (job.gated.empty() ? 0 : open_among(job.view.terms.after_each));
  return plan;
}

void Rehearsal::apply_limits(Plan& plan) {
  constexpr double no_cap = 1e9;
  const JobTerms& terms = plan.job->view.terms;
  const Needs& needs = terms.requirements.needs;
  const UserSettings& user = plan.job->account->settings;
  const Amounts caps{std::min(user.max_cpus, no_cap), 0, std::min(user.max_gpus, no_cap)};
  const Amounts task{std::max(1.0 * needs.cpus, 1.0), 0, needs.gpu_amount()};
  plan.slots = std::min(plan.pool->slots, caps.holds(task));
  if (terms.max_running > 0 && terms.max_running < plan.slots) {
    plan.slots = terms.max_running;
    plan.lane = {1};
    plan.lanes = &lanes_.try_emplace(plan.job, Amounts{plan.slots}).first->second;
  } else if (caps.cores < no_cap || (caps.gpus < no_cap && task.gpus > 0)) {
    plan.lane = task;
    plan.lanes = &lanes_.try_emplace(plan.job->account, caps).first->second;
  }
}

Rehearsal::Pool& Rehearsal::pool_for(const Job& job) {
  const auto [entry, is_new] =
      pools_.try_emplace(broker_.roster.rounded(job.view.terms.requirements));
  auto& [requirements, pool] = *entry;
  if (!is_new) {
    return pool;
  }
  for (Machine& machine : machines_) {
    const ResourceState& resource = *machine.resource;
    if (resource.usable() && resource.has_cores_for_jobs() && satisfies(resource, requirements)) {
      pool.machines.push_back(&machine);
    }
  }
  double cheapest = no_budget;
  for (const Machine* machine : pool.machines) {
    cheapest = std::min(cheapest, machine->resource->asking_price());
  }
  std::erase_if(pool.machines,
                [&](const Machine* one) { return one->resource->asking_price() > cheapest; });
  const auto is_set_aside = [](const Machine* one) {
    return one->resource->aside_until.has_value();
  };
  if (!std::ranges::all_of(pool.machines, is_set_aside)) {
    std::erase_if(pool.machines, is_set_aside);
  }
  const Needs& needs = requirements.needs;
  for (const Machine* machine : pool.machines) {
    pool.slots += machine->all.holds(
        {std::max(1.0 * needs.cpus, 1.0), needs.memory.real(), needs.gpu_amount()});
  }
  steps_ += static_cast<double>(machines_.size());
  return pool;
}

Rehearsal::Plan* Rehearsal::find_plan(JobId job) {
  const auto plan =
      std::ranges::lower_bound(plans_, job, {}, [](const Plan& one) { return one.job->view.id; });
  return plan != plans_.end() && plan->job->view.id == job ? &*plan : nullptr;
}

/// Its memory and its GPUs are its own from now on, whether it has the cores or not.
void Rehearsal::add_task(Plan& plan, const Assignment& task) {
  const JobView& job = plan.job->view;
  const Duration ran = task.ran_until(now_);
  Estimate estimate = broker_.grid.estimator.estimate(plan.prospect, job, *task.resource);
  estimate.input = task.has_started() ? Duration{} : estimate.input;
  const Duration length = estimate.cpu * plan.doubt.stretch + estimate.input + estimate.output;
  Duration work = plan.prospect.known
                      ? rest_of(length + errors_.overhead(), plan.doubt.scatter, ran)
                      : std::max(length - ran, ran);
  work = std::max(std::min(work, job.terms.time_limit - ran), turnaround);
  machines_[task.resource->index].free.book({0, task.memory.real(), job.needs().gpu_amount()}, {},
                                            work);
  if (plan.lanes != nullptr) {
    plan.lanes->book(plan.lane, {}, work);
  }
  plan.longest_run = plan.doubt.has_own_results ? Duration{} : std::max(plan.longest_run, ran);
  --plan.waiting;
  ++plan.open_parts;
  parts_.push_back({.plan = &plan,
                    .task = &task,
                    .work = work,
                    .has_cores = task.state == Assignment::State::running ||
                                 task.state == Assignment::State::starting});
}

/// Until one of its tasks has ended, those that run are the best news of how long they take.
Duration Rehearsal::length_of(const Plan& plan, const Estimate& estimate) const {
  const Duration run = std::max(estimate.cpu * plan.doubt.stretch, plan.longest_run);
  return std::max(std::min(run, plan.job->view.terms.time_limit) + estimate.input +
                      estimate.output + errors_.overhead(),
                  Duration{1e-4});
}

void Rehearsal::note_end(Plan& plan, Duration start, Duration end, Duration length) {
  plan.start = std::min(plan.start, start);
  if (end >= plan.end) {
    plan.end = end;
    plan.last_length = length;
  }
}

Prognosis Rehearsal::prognosis_of(const Plan& plan) const {
  const JobView& job = plan.job->view;
  Prognosis prognosis{.job = job.id, .basis = plan.basis, .made = now_};
  if (plan.basis >= Basis::stuck || plan.open_parts > 0) {
    prognosis.basis = std::max(plan.basis, Basis::stuck);
    return prognosis;
  }
  const auto tasks = static_cast<double>(plan.job->open_tasks);
  const double side_by_side = std::clamp(plan.slots, 1.0, tasks);
  prognosis.start = plan.start;
  if (plan.basis == Basis::no_history) {
    prognosis.guess.end = plan.longest_run * (std::ceil(tasks / side_by_side) - 1);
    return prognosis;
  }
  // The job ends with the slowest of its last tasks.
  const Duration end =
      plan.end + plan.last_length * (std::exp(plan.doubt.scatter * largest_of(side_by_side)) - 1);
  const double waiting = plan.start / end;
  const double own = std::hypot(plan.doubt.level,
                                job.is_array ? plan.doubt.scatter * (plan.last_length / end) : 0);
  const bool is_rough = plan.basis == Basis::rough;
  const double doubt = std::hypot(
      own * (1 - waiting), (is_rough ? doubt_of_guess : std::max(doubt_of_wait, own / 2)) * waiting,
      least_doubt + std::min(turnaround / end, 1.0));
  const int kind = (waiting > 0.2 ? 1 : 0) + (job.deadline < never ? 2 : 0) +
                   (job.is_array ? 4 : 0) + (is_rough ? 8 : 0);
  prognosis.guess = {end, doubt, static_cast<std::uint8_t>(kind)};
  prognosis.task_time = length_of(plan, {.cpu = plan.prospect.typical});
  const Duration time_left = (job.deadline - now_ - plan.ready) * advice_tolerance;
  if (end > job.deadline - now_ && time_left >= prognosis.task_time && plan.lanes == nullptr) {
    const double rounds = std::floor(time_left / prognosis.task_time);
    prognosis.more_slots =
        static_cast<std::uint64_t>(std::ceil(std::max(tasks - plan.tasks_in_time, 1.0) / rounds));
  }
  return prognosis;
}

std::vector<Prognosis> Rehearsal::prognoses() const {
  std::vector<Prognosis> all;
  all.reserve(plans_.size());
  for (const Plan& plan : plans_) {
    all.push_back(prognosis_of(plan));
  }
  return all;
}

void Rehearsal::note_booking(Plan& plan, Machine& machine, Duration from, Duration to,
                             double tasks) {
  constexpr std::size_t most_of_a_machine = 64;
  constexpr std::size_t most_in_all = 1000;
  const JobView& job = plan.job->view;
  if (machine.guessed && plan.basis == Basis::learned && from > plan.ready + turnaround) {
    plan.basis = Basis::rough;
  }
  charge(plan, (to - from) * (tasks * job.needs().cpus));
  machine.guessed = machine.guessed || !plan.prospect.known;
  if (plan.prospect.known && ++machine.bookings <= most_of_a_machine &&
      bookings_.size() < most_in_all) {
    bookings_.push_back({job.id, machine.resource, now_ + from, now_ + to,
                         static_cast<std::uint32_t>(tasks) * job.needs().cpus});
  }
}

Duration Rehearsal::time_for(const Plan& plan) const {
  return (plan.job->view.deadline - now_) * advice_tolerance;
}

void Rehearsal::detach() {
  parts_ = std::vector<Part>{};
  plans_ = std::vector<Plan>{};
  shares_.reset();
}

Prognosis Rehearsal::add(const Job& job, Duration ready, bool is_trial, Time now) {
  lanes_.clear();
  Plan plan = plan_for(job);
  if (!can_start(plan)) {
    return {.job = job.view.id, .basis = plan.basis, .made = now};
  }
  Part part{&plan};
  plan.open_parts = 1;
  from_ = now - now_;
  rank(part);
  const Contest::Place place = place_on_clock(part.contender.rank);
  std::map<Contest::Place, Duration>& through = plan.pool->through;
  const auto behind = through.upper_bound(place);
  const Duration length = length_of(plan, {.cpu = plan.prospect.typical});
  const auto tasks = static_cast<double>(plan.waiting);
  plan.ready = std::max(plan.ready, from_ + ready);
  const Duration start =
      std::max(behind == through.begin() ? Duration{} : std::prev(behind)->second, plan.ready);
  if (plan.ready == from_ && !is_trial) {
    through[place] = start + length * (tasks / plan.pool->slots);
  }
  plan.open_parts = 0;
  note_end(plan, start, start + length * std::ceil(tasks / plan.slots), length);
  plan.tasks_in_time = std::max((time_for(plan) - start) / length, 0.0) * plan.slots;
  return prognosis_of(plan);
}

}  // namespace gridq
