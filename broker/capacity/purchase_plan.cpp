#include "broker/capacity/purchase_plan.hpp"

#include <algorithm>
#include <cmath>

#include "broker/dispatch/means.hpp"

namespace gridq {
namespace {

/// Past this, jobs get only the cheapest resources until their turn comes nearer.
constexpr double most_plan_steps = 1e6;
/// By this share, a job's tasks may take longer or shorter in all, however many have ended.
constexpr double least_error = 0.015;
/// For the way of a result, and for the plan to be made anew.
constexpr Duration deadline_margin{0.25};
/// How late a pool's first worker may come.
constexpr Duration first_doubt{120};
/// More cores are worth having only if they save this share of a job's time, and this long.
constexpr double useful_share = 0.1;
constexpr Duration useful_time{2};
constexpr Duration shortest_length{1e-3};

bool gives_way(const Assignment& task) {
  return task.resource->capacity.pauses && !task.job->terms.no_pause;
}

double most_at_once(const Job& job) {
  const Needs& needs = job.view.needs();
  const UserSettings& user = job.account->settings;
  double most = std::floor(user.max_cpus / needs.cpus);
  if (needs.gpus > 0) {
    most = std::min(most, std::floor(user.max_gpus / needs.gpu_amount()));
  }
  const std::uint32_t own_limit = job.view.terms.max_running;
  return own_limit > 0 ? std::min<double>(most, own_limit) : most;
}

/// Another job of its user has all that the user may have.
bool is_capped(const Job& job) {
  return job.placed_tasks == 0 && (job.account->lacks_cpus_for(job.view.needs()) ||
                                   job.account->lacks_gpus_for(job.view.needs()));
}

/// By this share of its length, a task may take longer.
double tail_of(const Estimator::Prospect& prospect, const Estimate& estimate, Duration length) {
  // The dispatcher gives a task up for late once less than its usual time is left.
  return std::max(std::min(std::exp(2.5 * prospect.spread) - 1, 2.0) + (estimate.tried ? 0 : 0.5),
                  prospect.known ? prospect.typical / length - 0.9 : 0);
}

void add_permit(std::span<const Offer> tier, double tasks, Purchase& purchase) {
  std::vector<AgentId> families;
  for (const Offer& offer : tier) {
    families.push_back(offer.machine->resource->family_id());
  }
  std::ranges::sort(families);
  auto permit = std::ranges::find(purchase.permits, families, &Purchase::Permit::families);
  if (permit == purchase.permits.end()) {
    permit = purchase.permits.insert(permit, {std::move(families)});
  }
  permit->tasks += static_cast<std::uint64_t>(tasks);
}

}  // namespace

PurchasePlan::PurchasePlan(const Setting& setting, const Job* newcomer, Time now)
    : setting_(setting), newcomer_(newcomer), now_(now), queued_threads_(setting.pools.size()) {
  for (const ResourceState& resource : setting.broker.roster.resources()) {
    const bool takes_jobs = resource.usable() && resource.has_cores_for_jobs();
    machines_.push_back({.resource = &resource,
                         .cores = std::vector<Duration>(takes_jobs ? resource.capacity.cores : 0),
                         .closes = resource.ends - now});
  }
  for (std::size_t index = 0; index < setting.pools.size(); ++index) {
    add_pool(index);
  }
  for (const auto& [task, attempt] : setting.broker.attempts.all()) {
    if (!gives_way(attempt.placed) && !attempt.job->view.needs().is_replica()) {
      book_running(attempt.placed, purchases_[task.job]);
    }
  }

  // Those that can still meet a deadline go first, as they do in the dispatcher.
  std::vector<const Job*> jobs;
  for (const auto& [id, job] : setting.broker.jobs) {
    if (job.open_tasks > 0 && !job.view.needs().is_replica()) {
      jobs.push_back(&job);
    }
  }
  if (newcomer != nullptr) {
    jobs.push_back(newcomer);
  }
  std::ranges::stable_sort(
      jobs, {}, [&](const Job* job) { return job->view.due() > now ? job->view.due() : never; });
  for (const Job* job : jobs) {
    serve(*job);
  }
  steps_ += 100 * static_cast<double>(jobs.size() + machines_.size());
}

void PurchasePlan::add_pool(std::size_t index) {
  using Kind = PlannedMachine::Kind;
  const Pool& pool = setting_.pools[index];
  funds_.pools.push_back(pool.money_left(now_));
  const Duration rest = std::max(pool.rests_until - now_, Duration{});
  const Duration doubt =
      (pool.deliveries > 0 ? pool.delay_deviation * 2 : first_doubt) + first_doubt * pool.failures;
  const auto add = [&](Kind kind, Duration ready, std::uint32_t number = 0) {
    machines_.push_back({.resource = &pool.model,
                         .kind = kind,
                         .cores = std::vector(pool.model.capacity.cores, ready),
                         .lead = kind == Kind::orderable ? pool.delay : Duration{},
                         .doubt = doubt,
                         .pool = index,
                         .number = number});
  };

  const bool has_money = pool.money_left(now_) > 0 && !pool.drained;
  for (const auto& [number, worker] : pool.workers) {
    const Duration age = now_ - worker.asked;
    PlannedMachine& own = machines_[worker.resource->index];
    own.pool = index;
    if (worker.stage == Worker::Stage::starting) {
      add(Kind::coming, std::max(pool.delay - age, age / 4), number);
    } else if (has_money && own.cores.empty()) {
      add(Kind::successor, pool.delay + pool.settings.patience / 2);
    } else if (has_money && worker.resource->leaves < never) {
      add(Kind::successor, worker.resource->leaves - now_ + pool.delay);
    }
  }
  for (std::uint32_t left = rest < forever ? pool.room(now_, {}) : 0; left > 0; --left) {
    add(Kind::orderable, rest + pool.delay);
  }
}

void PurchasePlan::book_running(const Assignment& task, Purchase& purchase) {
  const Estimator& estimator = setting_.broker.grid.estimator;
  const Estimator::Prospect prospect = estimator.prospect_of(*task.job);
  const Duration ran = task.ran_until(now_);
  const Duration length =
      prospect.known ? estimator.estimate(prospect, *task.job, *task.resource).cpu : Duration{};
  // One that has outlasted its estimate is taken to need half as long again as it has overrun.
  const Duration rest = std::max(length - ran, (ran - length) / 2);
  purchase.least_length = std::max(purchase.least_length, ran);
  purchase.cost += cost_of((ran + rest) * task.job->needs().cpus, task.resource->capacity.price);
  if (PlannedMachine& machine = machines_[task.resource->index];
      !machine.cores.empty() && task.threads() > 0) {
    machine.book(task.threads(), rest);
  }
  steps_ += 50;
}

void PurchasePlan::book_own_tasks(Demand& demand) {
  const auto& attempts = setting_.broker.attempts.all();
  const JobId id = demand.job.view.id;
  for (auto next = attempts.lower_bound({id, 0}); next != attempts.end() && next->first.job == id;
       ++next) {
    if (gives_way(next->second.placed)) {
      book_running(next->second.placed, demand.purchase);
    }
  }
}

void PurchasePlan::serve(const Job& job) {
  const JobView& view = job.view;
  const std::uint64_t waiting =
      &job == newcomer_ ? job.open_tasks : setting_.backlog.waiting_of(view.id);
  const bool may_start = job.blockers.empty() && !job.is_early &&
                         !setting_.broker.grid.starts_paused && !is_capped(job);
  Demand demand{job, setting_.broker.grid.estimator.prospect_of(view),
                may_start ? static_cast<double>(waiting) : 0, purchases_[view.id]};
  Purchase& purchase = demand.purchase;
  purchase.is_planned = true;
  book_own_tasks(demand);

  Purchase& usual = usual_[setting_.broker.roster.rounded(view.terms.requirements)];
  if (usual.is_planned && (demand.tasks == 0 || steps_ > most_plan_steps)) {
    purchase.base_price = usual.base_price;
    purchase.fits_pool = usual.fits_pool;
    purchases_[view.id] = std::move(purchase);
    return;
  }
  const std::vector<Offer> all = offers_for(demand);
  const Offers offers{all, purchase.base_price, most_at_once(job), steps_};
  usual = purchase;
  funds_.budget = view.terms.budget - job.spent - purchase.cost;

  const Duration time_left = view.due() - now_;
  const bool is_timely = time_left > Duration{} && time_left < forever;
  const double left =
      is_timely && demand.tasks > 0 ? plan_for_deadline(demand, offers) : demand.tasks;
  if (left > 0) {
    const auto [allotment, reckoning] =
        early_end(demand, offers, left, job.has_budget() && !is_timely);
    buy(demand, offers, allotment);
    book(demand, offers, allotment, reckoning);
  }

  // Nothing changes while nothing runs and no deadline comes nearer, and a simulation must end.
  if (demand.tasks > 0 && (is_timely || !setting_.broker.attempts.all().empty())) {
    const Duration length =
        demand.prospect.known ? offers.longest() : std::max(purchase.least_length * 4, Duration{8});
    const Duration span = std::min(is_timely ? time_left : forever, purchase.end - now_);
    const Duration holds = demand.prospect.known ? std::max(span, length) : length;
    holds_until_ = std::min(holds_until_, now_ + std::max(holds / 16, turnaround * 2));
  }
  if (purchase.permits.empty() && !demand.counts_on_more) {
    purchase.end = never;
  }
  purchases_[view.id] = std::move(purchase);
}

/// A program without a history is not paid for on a guess.
Duration PurchasePlan::length_of(const Demand& demand, const ResourceView& resource,
                                 const Estimate& estimate) const {
  const Job& job = demand.job;
  if (demand.prospect.known) {
    // The plain mean is steadier than the estimate, unless that knows this job to be different.
    constexpr double steady_within = 3;
    const Duration expected = estimate.cpu * demand.correction;
    const Duration usual =
        setting_.track_record.usual_time(job.view.terms.name, resource.family()).value_or(expected);
    const bool is_usual = demand.prospect.curves == nullptr &&
                          std::max(usual / expected, expected / usual) < steady_within;
    const Duration run = job.own_times.mean_on(resource, is_usual ? usual : expected);
    return std::max(estimate.input + run + estimate.output, shortest_length);
  }
  return std::max({demand.purchase.least_length, job.longest_restarted, shortest_length});
}

std::vector<Offer> PurchasePlan::offers_for(Demand& demand) {
  const JobView& view = demand.job.view;
  const Needs& needs = view.needs();
  const Estimator::Prospect& prospect = demand.prospect;
  std::vector<Offer> offers;
  std::vector<bool> fitting_pools(setting_.pools.size());
  double base_price = no_budget;
  if (prospect.known) {
    demand.correction =
        demand.job.own_times.correction(setting_.broker.grid.estimator, prospect, view);
  }
  for (PlannedMachine& machine : machines_) {
    const ResourceView& resource = *machine.resource;
    if (!satisfies(resource, view.terms.requirements)) {
      continue;
    }
    if (machine.cores.empty()) {
      // A job waits for a cheap resource that is down, until that is drained.
      const ResourceState& state = setting_.broker.roster.resources()[resource.index];
      if (resource.pool.empty() && state.incarnation > 0 && !state.drained &&
          state.has_cores_for_jobs()) {
        base_price = std::min(base_price, resource.asking_price());
      }
      continue;
    }
    const Estimate estimate = setting_.broker.grid.estimator.estimate(prospect, view, resource);
    const Duration stay = stay_needed(demand.job, prospect, estimate, resource.lifetime);
    if (stay > resource.lifetime * 0.9 || stay > machine.closes) {
      continue;
    }
    if (machine.pool) {
      fitting_pools[*machine.pool] = demand.purchase.fits_pool = true;
    }
    base_price = std::min(base_price, resource.asking_price());
    // A worker that the dispatcher would not give the task must not be paid for.
    if (!could_afford(demand.job, prospect.known ? estimate.cpu : Duration{}, resource)) {
      demand.purchase.lacks_money = true;
      continue;
    }
    const Duration length = length_of(demand, resource, estimate);
    offers.push_back({.machine = &machine,
                      .cpus = needs.cpus,
                      .slots = static_cast<std::size_t>(slots_at(resource.capacity, needs)),
                      .length = length,
                      .cost = cost_of(length * needs.cpus, resource.capacity.price),
                      .tail = tail_of(prospect, estimate, length)});
  }
  for (std::size_t pool = 0; pool < fitting_pools.size(); ++pool) {
    queued_threads_[pool] += fitting_pools[pool] ? demand.tasks * needs.cpus : 0;
  }
  demand.purchase.base_price = base_price < no_budget ? base_price : 0;
  steps_ += 30 * static_cast<double>(machines_.size());
  return offers;
}

/// What would be late in any case is bought at once. What only might be is bought when the later
/// half of the time that is left would no longer do for it.
double PurchasePlan::plan_for_deadline(Demand& demand, const Offers& offers) {
  const JobView& view = demand.job.view;
  const Duration horizon = view.due() - now_;
  const double error =
      least_error + demand.prospect.spread / std::sqrt(demand.job.own_times.count() + 4);
  const Reckoning expected{horizon};
  const Reckoning hopeful{horizon * (1 + 2 * error)};
  Reckoning cautious{horizon - std::min(deadline_margin, horizon / 4), 1 + error / 2, true};
  if (demand.prospect.known) {
    demand.purchase.hurried_from = view.due() - offers.longest() * 3;
  } else if (demand.job.open_tasks == 1) {
    // Nothing else will show its length, so it waits for at most half of its time.
    cautious.horizon -= std::min(view.terms.time_limit, (view.due() - view.submitted) / 2);
  }
  Reckoning later = cautious;
  later.from = horizon / 2;

  const auto allot = [&](const Reckoning& reckoning) {
    return offers.allot(demand.tasks, offers.tiers(), reckoning, funds_);
  };
  Offers::Allotment wanted = allot(cautious);
  if (wanted.left > 0) {
    offers.add_last_chances(wanted, expected, funds_);
  } else if (wanted.reach() > 1) {
    wanted = offers.postpone(std::move(wanted), allot(hopeful), later);
  }
  if (demand.purchase.base_price == 0 && offers.base_tiers() > 1 &&
      wanted.reach() <= offers.base_tiers()) {
    if (const auto [early, reckoning] = early_end(demand, offers, demand.tasks, false);
        early.reach() >= wanted.reach() && early.left == 0 && reckoning.horizon < horizon) {
      buy(demand, offers, early);
      book(demand, offers, early, reckoning);
      return 0;
    }
  }
  const Offers::Allotment likely = allot(expected);
  buy(demand, offers, wanted);
  book(demand, offers, likely, expected);
  return likely.left;
}

PurchasePlan::EarlyEnd PurchasePlan::early_end(const Demand& demand, const Offers& offers,
                                               double tasks, bool may_buy) const {
  // A guess is good enough for workers that cost nothing, once the job has had to wait.
  const bool is_free = demand.purchase.base_price == 0 && !may_buy;
  const bool guesses = is_free && !demand.prospect.known && offers.base_tiers() > 1 &&
                       (offers.tier(0).empty() || now_ - demand.job.view.submitted > useful_time);
  const double stretch = guesses ? std::max(demand.prospect.typical / offers.longest(), 1.0) : 1;

  const std::optional<Duration> at_hand = offers.soonest(tasks, 1, stretch, funds_);
  std::size_t tiers = may_buy ? offers.tiers() : offers.base_tiers();
  if (!may_buy && !is_free) {
    tiers = std::min<std::size_t>(tiers, at_hand ? 1 : 2);
  }
  std::optional<Duration> horizon =
      tiers > 1 ? offers.soonest(tasks, tiers, stretch, funds_) : std::nullopt;
  if (horizon) {
    horizon = *horizon * (1 + useful_share);
  }
  if (at_hand && (!horizon || *horizon + useful_time > *at_hand)) {
    horizon = at_hand;
    tiers = 1;
  }
  // If the money does not reach for all, it pays for as many as it can.
  const Reckoning reckoning{horizon.value_or(Duration{1e10}), stretch};
  Offers::Allotment allotment = offers.allot(tasks, tiers, reckoning, funds_);
  if (may_buy && !allotment.lacks_money) {
    allotment.lacks_money =
        offers.allot(tasks, offers.tiers(), {reckoning.horizon / 2}, funds_).lacks_money;
  }
  return {std::move(allotment), reckoning};
}

void PurchasePlan::buy(Demand& demand, const Offers& offers, const Offers::Allotment& allotment) {
  Purchase& purchase = demand.purchase;
  for (std::size_t tier = offers.base_tiers(); tier < allotment.reach(); ++tier) {
    if (allotment.tasks[tier] > 0) {
      add_permit(offers.tier(tier), allotment.tasks[tier], purchase);
    }
  }
  purchase.lacks_money = purchase.lacks_money || allotment.lacks_money;
  offers.ask_for_workers(allotment);
}

void PurchasePlan::book(Demand& demand, const Offers& offers, const Offers::Allotment& allotment,
                        const Reckoning& reckoning) {
  Purchase& purchase = demand.purchase;
  const Offers::Booked booked = offers.book(allotment, reckoning, funds_);
  purchase.cost += allotment.cost;
  purchase.end = std::max(purchase.end == never ? now_ : purchase.end, now_ + booked.end);
  demand.counts_on_more =
      demand.counts_on_more || booked.counts_on_workers || allotment.reach() > 1;
}

}  // namespace gridq
