// The agents of one run, on their simulated hosts.
#pragma once

#include "broker/policies.hpp"
#include "sim/runtime/cpu.hpp"
#include "sim/runtime/ledger.hpp"
#include "sim/runtime/network.hpp"

namespace gridq::sim {

/// Agents and links are named by their positions in the config.
class Grid {
 public:
  Grid(const GridConfig& config, const Policies& policies, std::uint64_t seed,
       const LearnedStates& learned);

  const Platform& platform() const { return platform_; }
  Network& network() { return network_; }
  Cpu& cpu(std::size_t resource) { return *hosts_[resource].cpu; }
  Calendar& calendar() { return calendar_; }

  /// A host that goes down loses its agent and its running jobs. A new agent starts with it,
  /// and knows what the old one had learned.
  void set_host_on(std::size_t agent, bool on);
  /// A job that no resource in the broker's reach could ever hold is rejected.
  void submit(std::size_t broker, const WorkloadConfig& workload, const Arrival& arrival);

  /// Until nothing more can happen: the one way a run ends, whatever became of its jobs.
  RunResult run();
  LearnedStates learned() const;

 private:
  struct Host {
    std::unique_ptr<Ledger> ledger;
    std::unique_ptr<Cpu> cpu;
    std::unique_ptr<Node> agent;
    /// What the next agent starts from, if anything.
    std::string learned;
    std::uint64_t incarnation = 0;
    /// For a broker: the sizes of the resources that it has a path to.
    std::set<Needs> sizes;
  };

  void start_agent(std::size_t index);
  void count_quarantines(const Host& host);

  const GridConfig& config_;
  const Policies& policies_;
  std::uint64_t seed_;
  Platform platform_;
  Calendar calendar_;
  Network network_;
  Workers workers_;
  Tally tally_;
  std::vector<Host> hosts_;
  /// By resource: how often it was set aside, and why.
  std::map<std::string, std::pair<std::uint64_t, std::string>> quarantines_;
};

}  // namespace gridq::sim
