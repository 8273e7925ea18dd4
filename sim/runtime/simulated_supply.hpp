// The workers of one broker's pools in a simulation: when they come, when they are taken away, and
// what they really cost.
#pragma once

#include <map>

#include "agents/config/grid_config.hpp"
#include "base/random.hpp"
#include "broker/capacity/pools.hpp"
#include "sim/run_result.hpp"
#include "sim/runtime/calendar.hpp"

namespace gridq::sim {

class SimulatedSupply final : public WorkerSupply {
 public:
  /// Starts the agent of that name, which is to leave at the given time, or with none ends it.
  using Switch = std::function<void(const std::string& worker, std::optional<Time> leaves)>;

  SimulatedSupply(const GridConfig& config, Calendar& calendar, std::uint64_t seed, Switch turn)
      : config_(config), calendar_(calendar), seed_(seed), turn_(std::move(turn)) {}

  /// Hands a broker that has just started its pools. Null stands for one that is down.
  void attach(Pools* pools);
  /// Workers that are still there count until now.
  void add_results(std::map<std::string, PoolResult>& results);

  void store(const PoolRecord& pool) override { records_[pool.name] = {pool, calendar_.now()}; }
  void start(const PoolSettings& pool, const WorkerRecord& worker) override;
  void stop(const PoolSettings& pool, const WorkerRecord& worker) override;

 private:
  struct Machine {
    const PoolConfig* pool = nullptr;
    std::string name;
    Time billed_from = never;
  };

  void boot(std::uint64_t token, Duration until_loss);
  void end_if_alone(std::uint64_t token);
  void end(std::uint64_t token);

  const GridConfig& config_;
  Calendar& calendar_;
  std::uint64_t seed_;
  Switch turn_;
  Pools* pools_ = nullptr;
  /// Of the broker's present life, or its present outage.
  Lifetime era_;
  std::map<std::string, std::pair<PoolRecord, Time>> records_;
  std::map<std::uint64_t, Machine> machines_;
  std::map<std::string, PoolResult> results_;
};

}  // namespace gridq::sim
