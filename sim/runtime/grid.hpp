// The agents of one run, on their simulated hosts.
#pragma once

#include <set>

#include "broker/policies.hpp"
#include "sim/runtime/cpu.hpp"
#include "sim/runtime/history_tap.hpp"
#include "sim/runtime/memory_journal.hpp"
#include "sim/runtime/network.hpp"
#include "sim/runtime/reach.hpp"
#include "sim/runtime/simulated_supply.hpp"
#include "sim/scenario.hpp"
#include "sim/tally.hpp"

namespace gridq::sim {

/// Agents and links are named by their positions in the config.
class Grid {
 public:
  /// Why an agent is down.
  enum class Cause : std::uint8_t { event, host, pool };

  Grid(const Scenario& scenario, const Policies& policies, std::uint64_t seed, Observer& observer);

  Observer& observer() { return observer_; }
  Platform& platform() { return platform_; }
  Network& network() { return network_; }
  Cpu& cpu(std::size_t resource) { return *hosts_[resource].cpu; }
  Calendar& calendar() { return calendar_; }

  /// An agent that goes down loses its running jobs. A new one starts when no cause is left, and
  /// knows what the old one had learned.
  void set_down(std::size_t agent, Cause cause, bool down);
  /// A job that no resource in the broker's reach could ever hold is rejected.
  JobId submit(std::size_t broker, const WorkloadConfig& workload, const Arrival& arrival);
  bool has_open_jobs() const;
  /// No more jobs will come.
  void wind_down();
  /// Whether a job has ended since then, or one is being computed.
  bool worked_since(Time time) const;

  /// Until nothing more can happen: the one way a run ends, whatever became of its jobs.
  RunResult run();
  LearnedStates learned() const;

 private:
  struct Host {
    std::unique_ptr<MemoryJournal> journal;
    std::unique_ptr<Cpu> cpu;
    std::unique_ptr<LinkedAgent> agent;
    /// What the next agent starts from, if anything.
    std::string learned;
    std::uint64_t incarnation = 0;
    std::set<Cause> outages;
    /// For a broker.
    Reach reach;
    std::unique_ptr<SimulatedSupply> supply;
    /// For a worker.
    Time leaves = never;
  };

  void start_agent(std::size_t index);
  void stop_agent(std::size_t index);
  void turn_worker(const std::string& name, std::optional<Time> leaves);
  void add_costs(RunResult& result);
  void conclude(JobOutcome job, std::size_t broker, const std::string& resource);
  /// Of a broker that is about to go.
  void take_counts(const Host& host);

  const GridConfig& config_;
  const Policies& policies_;
  std::uint64_t seed_;
  Observer& observer_;
  Platform platform_;
  Calendar calendar_;
  HistoryTap history_{calendar_, observer_};
  Workers workers_;
  Network network_;
  SharingTable sharings_;
  Tally tally_;
  std::vector<Host> hosts_;
  std::unordered_map<AgentId, std::size_t> positions_;
  /// By resource: how often it was set aside, and why.
  std::map<std::string, std::pair<std::uint64_t, std::string>> quarantines_;
  ForecastScore forecasts_;
  bool is_winding_down_ = false;
};

}  // namespace gridq::sim
