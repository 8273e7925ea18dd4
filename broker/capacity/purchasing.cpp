#include "broker/capacity/purchasing.hpp"

#include <algorithm>
#include <cmath>

namespace gridq {
namespace {

/// A broker that has just started buys nothing before its own resources have had time to call.
constexpr Duration settling{1.5};
constexpr Duration pause_per_step{5e-8};
/// A submission gets a plan of its own only while that is this cheap.
constexpr double most_steps_for_a_trial = 1e5;

}  // namespace

Purchasing::Purchasing(std::map<JobId, Job>& jobs, const PurchasePlan::Setting& setting,
                       Dispatcher& dispatcher, Pools& pools, const Clock& clock, Duration lease)
    : jobs_(jobs),
      setting_(setting),
      dispatcher_(dispatcher),
      pools_(pools),
      clock_(clock),
      lease_(lease) {}

bool Purchasing::is_needed() const {
  return setting_.broker.roster.has_prices() || !pools_.all().empty();
}

Time Purchasing::settled_at() const {
  const auto& resources = setting_.broker.roster.resources();
  const auto is_own = [](const ResourceState& resource) {
    return resource.pool.empty() && !resource.drained;
  };
  const bool awaits_some = std::ranges::any_of(resources, [&](const ResourceState& resource) {
    return is_own(resource) && resource.incarnation == 0;
  });
  return started_ + (awaits_some ? std::max(lease_, settling) : settling);
}

Time Purchasing::plan(bool has_news) {
  if (!is_needed()) {
    return never;
  }
  dispatcher_.open_market();
  const Time now = clock_.now();
  is_settled_ = is_settled_ || now >= settled_at();
  if (!is_settled_) {
    return settled_at();
  }
  due_ = has_news ? std::min(due_, std::max(now, affordable_)) : due_;
  if (now < due_) {
    return due_;
  }

  PurchasePlan plan{setting_, nullptr, now};
  for (auto& [id, purchase] : plan.purchases()) {
    dispatcher_.set_purchase(jobs_.at(id), std::move(purchase));
  }
  order_workers(plan);
  steps_ = plan.steps();
  affordable_ = strictly_after(now, pause_per_step * steps_);
  due_ = plan.holds_until();
  for (const Pool& pool : pools_.all()) {
    due_ = pool.rests_until > now ? std::min(due_, pool.rests_until) : due_;
    if (pool.count(Worker::Stage::starting) > 0) {
      due_ = std::min(due_, now + pool.settings.idle / 2);  // Or they would seem unwanted.
    }
  }
  due_ = std::max(due_, affordable_);
  return due_;
}

void Purchasing::order_workers(const PurchasePlan& plan) {
  const std::deque<Pool>& pools = pools_.all();
  std::vector<std::uint32_t> wanted(pools.size());
  std::vector<Duration> stays(pools.size());
  for (const PlannedMachine& machine : plan.machines()) {
    if (machine.kind != PlannedMachine::Kind::coming || !machine.longest) {
      continue;
    }
    if (machine.number > 0) {
      pools_.keep(*machine.pool, machine.number);
    } else {
      ++wanted[*machine.pool];
      stays[*machine.pool] = std::max(stays[*machine.pool], *machine.longest);
    }
  }

  for (std::size_t index = 0; index < pools.size(); ++index) {
    const Pool& pool = pools[index];
    if (pool.settings.start_when == PoolSettings::StartWhen::queued) {
      wanted[index] = std::max(wanted[index], keep_for_queue(index, plan.queued_threads()[index]));
    }
    pools_.order(index, wanted[index], stays[index]);
  }
}

/// Returns how many more workers it takes to give each waiting thread a core.
std::uint32_t Purchasing::keep_for_queue(std::size_t index, double threads) {
  const Pool& pool = pools_.all()[index];
  for (const ResourceState& resource : setting_.broker.roster.resources()) {
    threads -= resource.usable() ? setting_.broker.grid.at(resource).idle_cores(resource) : 0;
  }
  const double cores = pool.settings.capacity.cores;
  for (const auto& [number, worker] : pool.workers) {
    if (worker.stage == Worker::Stage::starting && threads > 0) {
      pools_.keep(index, number);
      threads -= cores;
    }
  }
  return static_cast<std::uint32_t>(
      std::clamp(std::ceil(threads / cores), 0.0, 1.0 * pool.settings.max_workers));
}

Purchase Purchasing::purchase_of(const Job& job) const {
  if (job.purchase.is_planned || !is_needed() || steps_ > most_steps_for_a_trial) {
    return job.purchase;
  }
  PurchasePlan trial{setting_, jobs_.contains(job.view.id) ? nullptr : &job, clock_.now()};
  return std::move(trial.purchases()[job.view.id]);
}

}  // namespace gridq
