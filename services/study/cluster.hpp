// The runtime in which services are studied and trained. Load is a fluid: in each interval a node
// serves what it can of its runs' demand, and they all fall short in the same proportion.
//
// A run takes its replica's whole demand from its start, but serves nothing until the one before it
// is stopped. So a move costs its target that much capacity for as long as the warm-up lasts.
#pragma once

#include <map>

#include "services/services.hpp"
#include "services/training/load.hpp"

namespace gridq::services {

class Cluster final : Clock, Runner, Registry {
 public:
  /// `nodes` has their cores and memory.
  Cluster(const std::vector<Use>& nodes, const Rescheduling& settings,
          std::vector<ServiceSpec> specs, std::uint64_t seed);

  Services& services() { return services_; }
  void set_load(const std::string& service, std::uint32_t replica, const Load& load);
  void run(std::size_t readings);

  /// The cores are summed over readings.
  struct Totals {
    double demand = 0;
    double unmet = 0;
    /// What no layout could serve: more than the cluster has, or one replica more than any node.
    double unavoidable = 0;
    std::uint64_t moves = 0;

    Totals& operator+=(const Totals& other);
  };
  const Totals& totals() const { return totals_; }

 private:
  struct Source {
    std::optional<Load> load;
    Use demand;
    /// The first serves.
    std::vector<JobId> runs;
  };

  struct Node {
    Use capacity;
    std::vector<std::pair<JobId, Source*>> runs;
    double share_served = 1;
  };

  Time now() const override { return now_; }
  void at(Time when, std::function<void()> action) override;

  std::vector<ReplicaHost> hosts() const override { return hosts_; }
  JobId start(const ServiceSpec& spec, const ReplicaOf& replica, const ReplicaHost& host) override;
  void stop(JobId run) override;
  void poll(std::size_t host, std::span<const JobId> suspended) override;

  void save(const ServiceSpec& /*spec*/) override {}
  void erase(const std::string& /*service*/) override {}
  void save(const Rescheduling& /*settings*/) override {}

  void pass_time(Duration span);
  void serve();
  void report();

  Duration interval_;
  Time now_;
  std::multimap<Time, std::function<void()>> events_;
  std::vector<ReplicaHost> hosts_;
  std::vector<Node> nodes_;
  double most_cores_ = 0;
  std::map<std::pair<std::string, std::uint32_t>, Source> sources_;
  /// The node of each run that there has been.
  std::vector<std::size_t> node_of_;
  std::vector<std::size_t> to_report_;
  Totals totals_;
  Alarm report_{*this, [this] { report(); }};
  Services services_;
};

/// A service of replicas that reserve `each`, keep off each other's nodes, and warm up for a
/// minute.
ServiceSpec simulated_service(std::size_t index, std::uint32_t replicas, const Use& each);

}  // namespace gridq::services
