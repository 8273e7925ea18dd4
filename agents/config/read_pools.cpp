#include <fmt/format.h>

#include <algorithm>

#include "agents/config/parts.hpp"

namespace gridq::config {
namespace {

constexpr std::uint32_t most_workers = 10'000;

std::vector<std::string> pool_keys(bool is_slurm) {
  std::vector<std::string> keys = hardware_keys();
  keys.insert(keys.end(),
              {"kind", "broker", "max_workers", "max_spend", "idle", "lifetime", "start_timeout",
               "patience", "start_when", "start_delay", "mean_time_to_loss"});
  if (is_slurm) {
    keys.insert(keys.end(), {"slurm_partition", "slurm_options", "slurm_program", "slurm_poll"});
  } else {
    keys.insert(keys.end(), {"start", "stop", "machines"});
  }
  return keys;
}

Capacity capacity_of_worker(const AgentConfig& worker) {
  // Without the key, the first worker tells.
  constexpr Bytes any_memory{1'000'000'000'000'000};
  Capacity capacity{.cores = *worker.cores,
                    .memory = worker.memory.value_or(any_memory),
                    .gpus = worker.gpus,
                    .tags = worker.tags,
                    .shared = worker.shared,
                    .pooled = true,
                    .pauses = true,
                    .command_version = pipeline_commands,
                    .price = worker.price};
  if (worker.executor == "container") {
    capacity.tags.emplace_back(container_tag);
  }
  return capacity;
}

void read_limits(const Section& table, PoolSettings& pool) {
  if (pool.machines.empty()) {
    table.require("max_workers", "4");
  }
  pool.max_workers = table.count("max_workers", 1, most_workers)
                         .value_or(static_cast<std::uint32_t>(pool.machines.size()));
  if (!pool.machines.empty() && pool.max_workers > pool.machines.size()) {
    table.refuse("max_workers", "is more than there are `machines`; lower it or remove it");
  }
  pool.max_spend = table.number("max_spend", 0, most_money).value_or(no_budget);
  if (table.has("max_spend")) {
    table.require("price", "0.05, for a core-hour");
  }
  pool.idle = table.positive<Duration>("idle").value_or(pool.idle);
  pool.lifetime =
      table.positive<Duration>("lifetime").value_or(pool.is_slurm ? Duration{3600} : forever);
  pool.start_timeout = table.positive<Duration>("start_timeout")
                           .value_or(pool.is_slurm ? forever : pool.start_timeout);
  pool.patience = table.positive<Duration>("patience").value_or(pool.patience);
  const std::vector<std::string> rules{"needed", "queued", "always"};
  pool.start_when = static_cast<PoolSettings::StartWhen>(
      std::ranges::find(rules, table.one_of("start_when", rules).value_or(rules.front())) -
      rules.begin());
}

PoolConfig read_pool(const Section& table, const GridConfig& config) {
  const bool is_slurm = table.one_of("kind", {"command", "slurm"}) == "slurm";
  for (const std::string& key : table.keys()) {
    if (!is_slurm && key.starts_with("slurm_")) {
      table.refuse(key, R"(this pool does not use Slurm; write kind = "slurm")");
    }
  }
  table.allow(pool_keys(is_slurm));
  table.require("cores", "8, for each worker");

  PoolConfig pool;
  pool.worker = {.name = table.name(),
                 .group = table.name(),
                 .role = Role::resource,
                 .origin = table.origin(),
                 .policy = config.policy,
                 .is_worker = true};
  read_hardware(table, config, pool.worker);
  if (pool.worker.executor == "slurm") {
    table.refuse("executor", R"(a worker runs its tasks itself; write kind = "slurm")");
  }
  const std::vector<std::size_t> brokers = read_brokers(table, config);
  if (brokers.size() > 1) {
    table.refuse("broker", "a pool belongs to one broker; name one member");
  }
  pool.broker = brokers.front();
  pool.settings = {.name = table.name(),
                   .capacity = capacity_of_worker(pool.worker),
                   .is_slurm = is_slurm,
                   .start = table.text("start").value_or(""),
                   .stop = table.text("stop").value_or(""),
                   .machines = table.texts("machines")};
  read_limits(table, pool.settings);

  pool.start_delay = read_spread<Duration>(table, "start_delay");
  if (pool.start_delay.mean >= pool.settings.start_timeout) {
    table.refuse("start_delay", "no worker would come in time; raise `start_timeout`");
  }
  pool.mean_time_to_loss = table.positive<Duration>("mean_time_to_loss").value_or(forever);
  return pool;
}

}  // namespace

void read_pools(const Section& top, GridConfig& config) {
  for (const Section& table : top.named_tables("pool")) {
    const PoolConfig& pool = config.pools.emplace_back(read_pool(table, config));
    add_members(table, pool.worker, pool.settings.max_workers, config);
  }
}

}  // namespace gridq::config
