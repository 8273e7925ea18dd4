// What happens in a run, for whoever wants more than its totals.
#pragma once

#include <functional>
#include <span>

#include "messages/history.hpp"
#include "sim/workload/source.hpp"

namespace gridq::sim {

struct JobOutcome {
  const WorkloadConfig& workload;
  const Arrival& arrival;
  /// Positions in the config.
  std::size_t broker = 0;
  std::optional<std::size_t> resource;
  /// None if it was rejected.
  std::optional<TaskState> state;
  bool missed = true;
  std::uint32_t attempts = 0;
  /// When its last attempt got cores, and how long it had them.
  std::optional<Time> started;
  Duration computing;
  /// When the broker had its outcome.
  Time ended;
  Duration paused;
  Duration cpu;
  /// On the resource that is fastest for it.
  Duration alone;
  /// Of its last placement.
  Rationale rationale;
  /// What its resource has learned by now.
  double price = 0;
  double cost = 0;
};

class Observer {
 public:
  /// Each class's share during a time in which several had jobs.
  using OnShares = std::function<void(std::span<const double> shares, Time from, Time to)>;

  virtual ~Observer() = default;

  virtual void on_job(const JobOutcome& /*job*/) {}
  /// A host or link of the platform file has a new state, or the same one again.
  virtual void on_outage(const std::string& /*what*/, bool /*down*/, Time /*now*/) {}
  /// Asked for an agent's link to each neighbour, and with none for a resource's cores.
  virtual OnShares watch_shares(const std::string& /*agent*/,
                                std::optional<AgentId> /*neighbour*/) {
    return {};
  }

  /// Unless it is set before the run, the brokers make no records.
  std::function<void(const HistoryRecord&)> on_history;
};

}  // namespace gridq::sim
