#include "live/pools/live_supply.hpp"

#include <fmt/format.h>

#include "live/pools/command_provider.hpp"
#include "live/pools/slurm_provider.hpp"
#include "live/system/log.hpp"
#include "live/system/machine.hpp"
#include "messages/codec.hpp"

namespace gridq::live {

LiveSupply::LiveSupply(Loop& loop, Store& store, Mesh& mesh, Setup setup)
    : loop_(loop), store_(store), mesh_(mesh), setup_(std::move(setup)) {}

void LiveSupply::attach(Broker& broker) {
  broker_ = &broker;
  for (auto rows = store_.query("SELECT record, time FROM pools ORDER BY name"); rows.next();) {
    broker.pools().resume(rows.decoded<PoolRecord>(0),
                          Duration{std::max(wall_clock() - rows.real(1), 0.0)});
  }
}

void LiveSupply::store(const PoolRecord& pool) {
  store_.write("REPLACE INTO pools VALUES (?, ?, ?)", pool.name, wall_clock(), Blob{encode(pool)});
}

LiveWorker LiveSupply::live_worker(const PoolSettings& pool, const WorkerRecord& worker) const {
  return {pool, worker.number, worker.token, setup_.folder / pool.worker_name(worker.number)};
}

/// A worker's key follows from the broker's and its token, so the journal holds no secret.
KeyPair LiveSupply::admit(const LiveWorker& worker) {
  KeyPair keys = setup_.access.keys.derive(fmt::format("worker {}", worker.token));
  mesh_.add({worker.name(), Role::resource, keys.public_key});
  return keys;
}

Provider::Events LiveSupply::provider_events() {
  return {
      .on_gone = [this](std::uint64_t token,
                        const std::string& problem) { broker_->pools().on_gone(token, problem); },
      .on_stopped =
          [this](std::uint64_t token, const std::string& problem) {
            if (const auto gone = leaving_.extract(token); gone && problem.empty()) {
              for (const char* const ending : {".access", ".session", ".sh"}) {
                remove_tree(gone.mapped().file(ending));
              }
              log::info("the worker {} is gone", gone.mapped().name());
            } else if (gone) {
              log::warn("{} {}", gone.mapped().name(), problem);
            }
            broker_->pools().on_stopped(token, problem);
          }};
}

Provider& LiveSupply::provider_of(const PoolSettings& pool) {
  std::unique_ptr<Provider>& provider = providers_[pool.name];
  if (provider) {
    return *provider;
  }
  if (pool.is_slurm) {
    const auto worker = std::ranges::find(setup_.workers, pool.name, &AgentConfig::name);
    const bool is_local = !std::holds_alternative<Address>(setup_.access.endpoint);
    provider = std::make_unique<SlurmProvider>(
        loop_, worker != setup_.workers.end() ? *worker : AgentConfig{},
        is_local || is_on_network(setup_.folder.parent_path()), provider_events());
  } else {
    provider = std::make_unique<CommandProvider>(
        loop_, setup_.access.worker->config_file.parent_path(), provider_events());
  }
  return *provider;
}

void LiveSupply::write_access(const LiveWorker& worker, const KeyPair& keys) const {
  const PoolSettings& pool = worker.pool;
  Access access = setup_.access;
  access.name = worker.name();
  access.keys = keys;
  // Slurm's clock starts before the worker's.
  access.worker->lifetime =
      pool.lifetime - (pool.is_slurm ? std::min(pool.lifetime / 10, Duration{30}) : Duration{});
  access.worker->patience = pool.patience;
  // A broker that is well asks a busy worker for news, and stops an idle one.
  access.worker->silence = pool.start_when == PoolSettings::StartWhen::always
                               ? forever
                               : pool.idle + broker_->settings().lease + pool.patience;
  make_private_folder(setup_.folder);
  remove_tree(worker.file(".log"));
  access.save(worker.file(".access"));
}

void LiveSupply::start(const PoolSettings& pool, const WorkerRecord& worker) {
  const LiveWorker live = live_worker(pool, worker);
  log::info("starting the worker {}", live.name());
  try {
    write_access(live, admit(live));
    provider_of(pool).start(live);
  } catch (const std::runtime_error& error) {
    timers_.after({}, [this, token = worker.token, problem = std::string{error.what()}] {
      broker_->pools().on_gone(token, "did not start: " + problem);
    });
  }
}

void LiveSupply::follow(const PoolSettings& pool, const WorkerRecord& worker) {
  const LiveWorker live = live_worker(pool, worker);
  if (worker.stage != WorkerRecord::Stage::stopping) {
    admit(live);
  }
  provider_of(pool).follow(live);
}

void LiveSupply::stop(const PoolSettings& pool, const WorkerRecord& worker) {
  const LiveWorker live = leaving_[worker.token] = live_worker(pool, worker);
  timers_.after({}, [this, live] {
    const bool is_there = broker_->resource_named(live.name()).reachable;
    mesh_.expel(live.name());
    provider_of(live.pool).stop(live, is_there);
  });
}

}  // namespace gridq::live
