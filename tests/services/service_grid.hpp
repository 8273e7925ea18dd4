// Services on the real broker and resources, in memory. What truly runs is read from the executors.
#pragma once

#include "services/broker_runner.hpp"
#include "services/rules.hpp"
#include "tests/support/fake/fake_grid.hpp"

namespace gridq::testing {

/// It warms up for 2 s.
ServiceSpec service(const std::string& name, std::uint32_t replicas, double cores = 0.25,
                    std::vector<ServiceLimit> limits = {});

class ServiceGrid final : public FakeGrid, services::Registry {
 public:
  /// Each has two cores and 4 GB. Readings come every second, and nothing moves by itself.
  explicit ServiceGrid(const std::vector<std::string>& resources,
                       const std::string& policy = "none");

  static constexpr Bytes memory{4'000'000'000};
  Rescheduling rescheduling = services::default_rescheduling();
  /// For the runs that each service starts from now on. Without one they run for ever.
  std::map<std::string, Script> scripts;

  void join(const std::string& resource, std::vector<std::string> tags = {});
  services::Services& services() { return *services_; }
  std::vector<ServicesApplied::Effect> apply(std::vector<ServiceSpec> specs);
  /// The resource of each of the replica's processes; of all replicas if `number` is 0.
  std::vector<std::string> places(const std::string& service, std::uint32_t number = 0) const;
  std::vector<Execution> runs(const std::string& service, std::uint32_t number = 0) const;
  /// The fewest processes that the replica had at any instant since then.
  std::size_t fewest_since(Time since, const std::string& service, std::uint32_t number) const;
  const ReplicaOf& replica_of(const Execution& run) const { return replicas_.at(run.task.job); }
  ServiceStatus status(const std::string& service);

 private:
  void start_services(Clock& clock, std::vector<ResumedJob> open);
  void save(const ServiceSpec& spec) override;
  void erase(const std::string& service) override;
  void save(const Rescheduling& chosen) override;

  std::map<std::string, ServiceSpec> stored_;
  std::optional<Rescheduling> stored_rescheduling_;
  std::map<JobId, ReplicaOf> replicas_;
  std::optional<services::BrokerRunner> runner_;
  std::optional<services::Services> services_;
};

}  // namespace gridq::testing
