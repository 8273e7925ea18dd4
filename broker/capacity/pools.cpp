#include "broker/capacity/pools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "base/units.hpp"

namespace gridq {
namespace {

using Stage = WorkerRecord::Stage;

/// Each later pause is twice as long.
constexpr Duration first_rest{2};
constexpr Duration longest_rest{300};
/// How far one delivery moves the mean delay, once there have been a few.
constexpr double delay_step = 0.25;

Duration rest_after(std::uint32_t failures) {
  return std::min(first_rest * std::exp2(std::min(failures, 20U) - 1.0), longest_rest);
}

/// From the end of a worker's last task to its own, for the results to become durable.
Duration parting_of(const PoolSettings& pool) {
  return std::min(std::clamp(pool.lifetime * 0.02, Duration{1}, Duration{60}), pool.lifetime / 10);
}

PoolSettings settings_of_removed(const PoolRecord& record) {
  return {.name = record.name,
          .capacity = {.cores = record.cores, .price = record.price},
          .is_slurm = record.is_slurm,
          .stop = record.stop,
          .machines = record.machines};
}

}  // namespace

Pools::Pools(const AgentSettings& settings, Clock& clock, Roster& roster, Journal& journal,
             WorkerSupply* supply, Events events)
    : clock_(clock),
      roster_(roster),
      journal_(journal),
      supply_(supply),
      events_(std::move(events)),
      last_token_(Random{journal.opening() + settings.incarnation, settings.name}.next()) {
  for (const PoolSettings& pool : settings.pools) {
    add(pool);
    if (pool.start_when == PoolSettings::StartWhen::always) {
      review_.ring_soon();
    }
  }
}

Pool& Pools::add(const PoolSettings& settings) {
  Pool& pool = pools_.emplace_back();
  pool.settings = settings;
  pool.model = {.name = settings.name,
                .capacity = settings.capacity,
                .pool = settings.name,
                .pool_id = agent_id(settings.name),
                .lifetime = settings.lifetime,
                .is_standing = settings.start_when != PoolSettings::StartWhen::needed};
  return pool;
}

Worker& Pools::enter(Pool& pool, std::uint32_t number, std::uint64_t token) {
  ResourceState& resource = roster_.named(pool.settings.worker_name(number));
  resource.pool = pool.model.pool;
  resource.pool_id = pool.model.pool_id;
  resource.lifetime = pool.model.lifetime;
  resource.is_standing = pool.model.is_standing;
  resource.drained = pool.drained;
  resource.aside_until.reset();
  const Time now = clock_.now();
  return pool.workers[number] = {.number = number,
                                 .token = token,
                                 .resource = &resource,
                                 .asked = now,
                                 .billed_from = pool.settings.is_slurm ? never : now,
                                 .wanted = now};
}

void Pools::resume(const PoolRecord& record, Duration away) {
  const auto known =
      std::ranges::find(pools_, record.name, [](const Pool& pool) { return pool.settings.name; });
  if (known == pools_.end() && record.workers.empty()) {
    return;
  }
  Pool& pool = known != pools_.end() ? *known : add(settings_of_removed(record));
  pool.spent = record.spent;
  pool.deliveries = record.deliveries;
  pool.delay = record.delay;
  pool.delay_deviation = record.delay_deviation;
  pool.drained = record.drained;

  // The record of a worker that costs money is at most half its patience old.
  const Duration outlived = std::min(away, pool.settings.patience * 1.5);
  const Time now = clock_.now();
  for (const WorkerRecord& stored : record.workers) {
    Worker& worker = enter(pool, stored.number, stored.token);
    worker.stage = stored.stage;
    worker.asked = now - stored.age - away;
    if (stored.billed > Duration{} || stored.stage == Stage::running || !record.is_slurm) {
      const bool was_ending = stored.stage == Stage::stopping;
      worker.billed_from = now - stored.billed - (was_ending ? Duration{} : outlived);
    }
    supply_->follow(pool.settings, stored);
    if (stored.stage == Stage::stopping || stored.number > pool.settings.max_workers) {
      worker.stage = Stage::stopping;
      worker.resource->drained = true;
      worker.billed_until = pool.settings.stop.empty() ? now : never;
      worker.next_stop = now;
    }
  }
  on_changed(pool);
}

void Pools::order(std::size_t index, std::uint32_t workers, Duration stay) {
  Pool& pool = pools_[index];
  const Time now = clock_.now();
  workers = now < pool.rests_until ? 0 : std::min(workers, pool.room(now, stay));
  if (pool.failures > 0) {
    workers = pool.count(Stage::starting) > 0 ? 0 : std::min(workers, 1U);
  }
  if (workers == 0) {
    return;
  }

  std::vector<std::uint64_t> tokens;
  for (std::uint32_t next = pool.first_number - 1; tokens.size() < workers; ++next) {
    if (const std::uint32_t number = next % pool.settings.max_workers + 1;
        !pool.workers.contains(number)) {
      tokens.push_back(enter(pool, number, ++last_token_).token);
    }
  }
  on_changed(pool);
  store_changed();
  journal_.when_durable([this, tokens] {
    for (const std::uint64_t token : tokens) {
      if (const auto [own, worker] = find(token);
          own != nullptr && worker->stage == Stage::starting) {
        supply_->start(own->settings, {worker->number, token});
      }
    }
  });
}

void Pools::keep(std::size_t pool, std::uint32_t number) {
  pools_[pool].workers.at(number).wanted = clock_.now();
}

std::pair<Pool*, Worker*> Pools::find(std::uint64_t token) {
  for (Pool& pool : pools_) {
    for (auto& [number, worker] : pool.workers) {
      if (worker.token == token) {
        return {&pool, &worker};
      }
    }
  }
  return {};
}

void Pools::on_resources_changed() {
  if (has_workers()) {
    review();  // At once, since a worker must not get a task before its end is known.
  }
}

bool Pools::has_workers() const {
  return std::ranges::any_of(pools_, [](const Pool& pool) { return !pool.workers.empty(); });
}

void Pools::review() {
  for (std::size_t index = 0; index < pools_.size(); ++index) {
    Pool& pool = pools_[index];
    if (pool.settings.start_when == PoolSettings::StartWhen::always && !is_winding_down_) {
      order(index, pool.settings.max_workers, {});
    }
    review_.ring_by(review(pool));
  }
  store_changed();
}

/// Returns when to look again, as the two below do.
Time Pools::review(Pool& pool) {
  const Time now = clock_.now();
  const double burn =
      pool.settings.cost_of_worker(Duration{1}) * static_cast<double>(pool.workers.size());
  const Time money_ends = burn > 0 ? now + Duration{pool.money_left(now) / burn} : never;

  Time next = pool.rests_until > now ? pool.rests_until : never;
  for (auto& [number, worker] : pool.workers) {
    if (worker.stage != Stage::stopping && money_ends <= now + turnaround) {
      stop(pool, worker);
    }
    if (worker.stage == Stage::starting) {
      next = std::min({next, money_ends, review_starting(pool, worker)});
    }
    if (worker.stage == Stage::running) {
      next = std::min({next, money_ends, review_running(pool, worker, money_ends)});
    }
    if (worker.next_stop <= now) {
      try_to_stop(pool, worker);
    }
    next = std::min(next, worker.next_stop);
  }
  if (burn > 0) {
    const Time due = now + pool.settings.patience / 2;
    const Time stored_by = store_by_.try_emplace(pool.settings.name, due).first->second;
    next = std::min(next, stored_by > now ? stored_by : due);
  }
  return std::max(next, now + turnaround);
}

Time Pools::review_starting(Pool& pool, Worker& worker) {
  const Time now = clock_.now();
  const PoolSettings& settings = pool.settings;
  const bool is_kept = settings.start_when == PoolSettings::StartWhen::always && !is_winding_down_;
  const Time overdue = worker.asked + settings.start_timeout;
  const Time unwanted = is_kept ? never : worker.wanted + settings.idle;
  if (worker.resource->reachable && worker.resource->incarnation > 0) {
    on_joined(pool, worker);
  } else if (now >= overdue) {
    note_failure(pool, worker,
                 fmt::format("has not joined in {}", gridq::to_text(settings.start_timeout)));
    stop(pool, worker);
  } else if (now >= unwanted || pool.drained) {
    stop(pool, worker);
  }
  return worker.stage == Stage::starting ? std::min(overdue, unwanted) : never;
}

void Pools::on_joined(Pool& pool, Worker& worker) {
  const Time now = clock_.now();
  worker.stage = Stage::running;
  worker.wanted = now;
  worker.billed_from = std::min(worker.billed_from, now);

  const Duration took = now - worker.asked;
  const double step = std::max(1.0 / ++pool.deliveries, delay_step);
  const Duration off =
      pool.deliveries == 1 ? took / 2 : Duration{std::abs((took - pool.delay).value())};
  pool.delay += (took - pool.delay) * step;
  pool.delay_deviation += (off - pool.delay_deviation) * step;
  pool.model.capacity = worker.resource->advertised;
  pool.model.capacity.price = pool.settings.capacity.price;
  pool.model.rate = worker.resource->rate;
  on_changed(pool);
}

Time Pools::review_running(Pool& pool, Worker& worker, Time money_ends) {
  const Time now = clock_.now();
  const PoolSettings& settings = pool.settings;
  ResourceState& resource = *worker.resource;
  const Duration parting = parting_of(settings);
  resource.ends = std::min(resource.leaves - parting, money_ends);
  worker.unreachable_since = resource.reachable ? never : std::min(worker.unreachable_since, now);

  const bool has_worked = resource.has_attempts() || resource.quiet_since >= worker.wanted;
  if (has_worked && pool.rests_until <= worker.asked && std::exchange(pool.failures, 0) > 0) {
    pool.problem.clear();
    on_changed(pool);
  }

  const bool is_kept = settings.start_when == PoolSettings::StartWhen::always && !is_winding_down_;
  const Time quiet = resource.has_attempts() ? now : std::max(resource.quiet_since, worker.wanted);
  const Time idle = is_kept ? never : quiet + settings.idle;
  const Time done = std::max(resource.drained ? quiet : resource.ends, quiet + parting / 2);
  const Time end =
      std::min({idle, done, resource.leaves, worker.unreachable_since + settings.patience});
  if (end > now && !(resource.silent && resource.reachable)) {
    return end;
  }
  stop(pool, worker);
  return never;
}

void Pools::note_failure(Pool& pool, const Worker& worker, const std::string& problem) {
  pool.problem = fmt::format("{} {}", worker.resource->name, problem);
  pool.first_number = worker.number % std::max(pool.settings.max_workers, 1U) + 1;
  // Workers that were asked for together fail together.
  if (pool.rests_until <= worker.asked) {
    pool.rests_until = clock_.now() + rest_after(++pool.failures);
  }
}

void Pools::stop(Pool& pool, Worker& worker) {
  worker.stage = Stage::stopping;
  worker.resource->drained = true;
  roster_.note_change();
  events_.on_leaving(*worker.resource);
  if (pool.settings.stop.empty()) {
    worker.billed_until = clock_.now();  // There is no machine to give back.
  }
  on_changed(pool);
  try_to_stop(pool, worker);
}

void Pools::try_to_stop(Pool& pool, Worker& worker) {
  worker.next_stop = never;
  supply_->stop(pool.settings, {worker.number, worker.token});
}

void Pools::on_gone(std::uint64_t token, const std::string& problem) {
  const auto [pool, worker] = find(token);
  if (pool == nullptr || worker->stage == Stage::stopping) {
    return;
  }
  if (worker->stage == Stage::starting || !problem.empty()) {
    note_failure(*pool, *worker, problem.empty() ? "ended before it joined" : problem);
  }
  stop(*pool, *worker);
}

void Pools::on_stopped(std::uint64_t token, const std::string& problem) {
  const auto [pool, worker] = find(token);
  if (pool == nullptr) {
    return;
  }
  if (!problem.empty()) {
    pool->problem = fmt::format("{} {}", worker->resource->name, problem);
    worker->next_stop = clock_.now() + rest_after(++worker->failed_stops);
  } else {
    if (worker->failed_stops > 0) {
      pool->problem.clear();
    }
    pool->spent += pool->settings.cost_of_worker(worker->billed(clock_.now()));
    events_.on_leaving(*worker->resource);  // The journal may have had tasks of it.
    events_.on_forgotten(*worker->resource);
    pool->workers.erase(std::uint32_t{worker->number});
  }
  on_changed(*pool);
}

bool Pools::set_drained(const std::string& name, bool drained) {
  bool is_known = false;
  for (Pool& pool : pools_) {
    const bool is_whole = pool.settings.name == name;
    pool.drained = is_whole ? drained : pool.drained;
    is_known = is_known || is_whole;
    for (auto& [number, worker] : pool.workers) {
      if (is_whole || worker.resource->name == name) {
        worker.resource->drained = drained || worker.stage == Stage::stopping;
        is_known = true;
      }
    }
    on_changed(pool);
  }
  roster_.note_change();
  store_changed();
  return is_known;
}

bool Pools::revoke(const std::string& name) {
  const bool is_known = set_drained(name, true);
  std::optional<std::uint64_t> given_up;
  for (Pool& pool : pools_) {
    for (auto& [number, worker] : pool.workers) {
      const bool is_named = worker.resource->name == name;
      if (worker.stage != Stage::stopping && (is_named || pool.settings.name == name)) {
        stop(pool, worker);
      } else if (is_named && worker.failed_stops > 0) {
        given_up = worker.token;
      }
    }
  }
  if (given_up) {
    on_stopped(*given_up, {});
  }
  store_changed();
  return is_known;
}

void Pools::wind_down() {
  is_winding_down_ = true;
  if (has_workers()) {
    review_.ring_soon();
  }
}

void Pools::stop_all() {
  is_winding_down_ = true;
  for (Pool& pool : pools_) {
    pool.rests_until = never;
    for (auto& [number, worker] : pool.workers) {
      if (worker.stage != Stage::stopping) {
        stop(pool, worker);
      }
    }
  }
}

void Pools::on_changed(const Pool& pool) {
  store_by_[pool.settings.name] = clock_.now();
  review_.ring_soon();
  events_.on_change();
}

void Pools::store_changed() {
  for (const Pool& pool : pools_) {
    if (const auto due = store_by_.find(pool.settings.name);
        due != store_by_.end() && due->second <= clock_.now()) {
      store_by_.erase(due);
      supply_->store(pool.record(clock_.now()));
    }
  }
}

}  // namespace gridq
