#include "sim/runtime/simulated_supply.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gridq::sim {

void SimulatedSupply::attach(Pools* pools) {
  pools_ = pools;
  era_.end();
  if (pools_ == nullptr) {
    for (const auto& [token, machine] : machines_) {
      end_if_alone(token);
    }
    return;
  }
  for (const auto& [name, stored] : records_) {
    pools_->resume(stored.first, calendar_.now() - stored.second);
  }
}

void SimulatedSupply::start(const PoolSettings& pool, const WorkerRecord& worker) {
  const PoolConfig& config = *std::ranges::find(
      config_.pools, pool.name, [](const PoolConfig& one) { return one.settings.name; });
  machines_[worker.token] = {&config, pool.worker_name(worker.number),
                             pool.is_slurm ? never : calendar_.now()};

  // A pool's nth worker meets the same fate under every policy.
  Random random{seed_, fmt::format("pool {} {}", pool.name, ++results_[pool.name].workers)};
  const Duration delay{random.lognormal(config.start_delay.mean.value(), config.start_delay.cv)};
  const Duration until_loss = config.mean_time_to_loss * random.exponential(1);
  calendar_.at(calendar_.now() + delay,
               [this, token = worker.token, until_loss] { boot(token, until_loss); });
}

void SimulatedSupply::boot(std::uint64_t token, Duration until_loss) {
  const auto found = machines_.find(token);
  if (found == machines_.end()) {
    return;
  }
  Machine& machine = found->second;
  const Time now = calendar_.now();
  const Duration lifetime = machine.pool->settings.lifetime;
  machine.billed_from = std::min(machine.billed_from, now);
  turn_(machine.name, now + lifetime);
  if (pools_ == nullptr) {
    end_if_alone(token);
  }
  if (const Duration life = std::min(lifetime, until_loss); life < forever) {
    calendar_.at(now + life, [this, token, is_lost = until_loss < lifetime] {
      if (const auto taken = machines_.find(token); is_lost && taken != machines_.end()) {
        ++results_[taken->second.pool->settings.name].lost;
      }
      end(token);
    });
  }
}

void SimulatedSupply::end_if_alone(std::uint64_t token) {
  calendar_.at(
      calendar_.now() + machines_.at(token).pool->settings.patience, [this, token] { end(token); },
      &era_);
}

void SimulatedSupply::end(std::uint64_t token) {
  const auto ended = machines_.extract(token);
  if (!ended) {
    return;
  }
  const Machine& machine = ended.mapped();
  const PoolSettings& pool = machine.pool->settings;
  const Duration billed = std::max(calendar_.now() - machine.billed_from, Duration{});
  PoolResult& result = results_[pool.name];
  result.core_time += billed * pool.capacity.cores;
  result.cost += pool.cost_of_worker(billed);
  turn_(machine.name, std::nullopt);
}

void SimulatedSupply::stop(const PoolSettings& /*pool*/, const WorkerRecord& worker) {
  calendar_.at(
      calendar_.now(),
      [this, token = worker.token] {
        end(token);
        pools_->on_stopped(token, {});
      },
      &era_);
}

void SimulatedSupply::add_results(std::map<std::string, PoolResult>& results) {
  while (!machines_.empty()) {
    end(machines_.begin()->first);
  }
  for (const auto& [name, result] : results_) {
    results[name] = result;
  }
}

}  // namespace gridq::sim
