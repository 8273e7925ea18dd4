// The machines of a fake grid's one pool, with what they really cost.
#pragma once

#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {

class FakeSupply final : public WorkerSupply {
 public:
  struct Fate {
    enum class Kind : std::uint8_t { joins, fails, hangs };
    Kind kind{};
    Duration delay = 5_s;
  };

  struct Machine {
    std::string name;
    std::uint64_t token = 0;
    Time asked;
    Time ended = never;
    bool is_up = false;
  };

  /// Adds the grid's broker, and a host for each worker.
  FakeSupply(FakeGrid& grid, PoolSettings pool);

  std::function<Fate()> next_fate = [] { return Fate{}; };
  std::function<std::string()> next_stop_problem = [] { return ""; };
  /// A deliberate defect.
  bool forgets_records = false;

  /// All that were ever started.
  const std::deque<Machine>& machines() const { return machines_; }
  std::size_t existing() const;
  std::size_t most_at_once() const { return most_at_once_; }
  double spent() const;
  /// Its owner takes it back, without a word.
  void take_away(std::size_t machine) { end(machines_.at(machine)); }
  void on_broker_start();

  void store(const PoolRecord& pool) override;
  void start(const PoolSettings& pool, const WorkerRecord& worker) override;
  void stop(const PoolSettings& pool, const WorkerRecord& worker) override;

 private:
  void watch(Machine& machine, Time in_touch);
  void end(Machine& machine);
  /// Unless the broker has crashed since.
  void tell_later(Duration delay, std::function<void(Pools&)> news);

  FakeGrid& grid_;
  PoolSettings pool_;
  std::deque<Machine> machines_;
  std::size_t most_at_once_ = 0;
  std::uint64_t broker_life_ = 0;
  std::optional<std::pair<PoolRecord, Time>> durable_;
};

}  // namespace gridq::testing
