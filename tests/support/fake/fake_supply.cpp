#include "tests/support/fake/fake_supply.hpp"

#include <algorithm>

namespace gridq::testing {

FakeSupply::FakeSupply(FakeGrid& grid, PoolSettings pool) : grid_(grid), pool_(std::move(pool)) {
  grid.settings.policy = {};
  grid.settings.pools = {pool_};
  grid.supply = this;
  grid.add_broker();
  for (std::uint32_t number = 1; number <= pool_.max_workers; ++number) {
    const std::string name = pool_.worker_name(number);
    grid.add_resource(name, pool_.capacity);
    grid.crash(name);
    grid.chain({"broker", name});
  }
}

std::size_t FakeSupply::existing() const {
  return static_cast<std::size_t>(std::ranges::count(machines_, never, &Machine::ended));
}

double FakeSupply::spent() const {
  Duration billed;
  for (const Machine& machine : machines_) {
    billed += std::min(machine.ended, grid_.now()) - machine.asked;
  }
  return pool_.cost_of_worker(billed);
}

void FakeSupply::on_broker_start() {
  ++broker_life_;
  if (durable_ && !forgets_records) {
    grid_.broker().pools().resume(durable_->first, grid_.now() - durable_->second);
  }
}

void FakeSupply::store(const PoolRecord& pool) {
  grid_.store().when_durable([this, pool, now = grid_.now()] { durable_ = {pool, now}; });
}

void FakeSupply::start(const PoolSettings& pool, const WorkerRecord& worker) {
  Machine& machine =
      machines_.emplace_back(Machine{pool.worker_name(worker.number), worker.token, grid_.now()});
  most_at_once_ = std::max(most_at_once_, existing());
  const Fate fate = next_fate();
  if (fate.kind == Fate::Kind::fails) {
    end(machine);
    tell_later(fate.delay,
               [token = worker.token](Pools& pools) { pools.on_gone(token, "failed"); });
  } else if (fate.kind == Fate::Kind::joins) {
    grid_.at(grid_.now() + fate.delay, [this, &machine] {
      if (machine.ended == never && !grid_.is_up(machine.name)) {
        machine.is_up = true;
        grid_.start_worker(machine.name, grid_.now() + pool_.lifetime);
        grid_.at(grid_.now() + pool_.lifetime, [this, &machine] { end(machine); });
      }
    });
  }
  watch(machine, grid_.now());
}

/// It turns itself off once it has been without its broker for its patience.
void FakeSupply::watch(Machine& machine, Time in_touch) {
  const Time now = grid_.now();
  const bool has_broker =
      machine.is_up ? !grid_.agent(machine.name).neighbours().empty() : grid_.is_up("broker");
  in_touch = has_broker ? now : in_touch;
  if (now >= in_touch + pool_.patience) {
    end(machine);
  }
  if (machine.ended == never) {
    grid_.at(now + pool_.patience / 8, [this, &machine, in_touch] { watch(machine, in_touch); });
  }
}

void FakeSupply::end(Machine& machine) {
  machine.ended = std::min(machine.ended, grid_.now());
  if (std::exchange(machine.is_up, false)) {
    grid_.crash(machine.name);
  }
}

void FakeSupply::tell_later(Duration delay, std::function<void(Pools&)> news) {
  grid_.at(grid_.now() + delay, [this, life = broker_life_, news = std::move(news)] {
    if (life == broker_life_ && grid_.is_up("broker")) {
      news(grid_.broker().pools());
    }
  });
}

void FakeSupply::stop(const PoolSettings& /*pool*/, const WorkerRecord& worker) {
  grid_.at(grid_.now(), [this, token = worker.token] {
    if (const auto machine = std::ranges::find(machines_, token, &Machine::token);
        machine != machines_.end()) {
      end(*machine);
    }
  });
  tell_later(100_ms, [token = worker.token, problem = next_stop_problem()](Pools& pools) {
    pools.on_stopped(token, problem);
  });
}

}  // namespace gridq::testing
