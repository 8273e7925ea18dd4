// Runs replicas as jobs of a broker, which gives them its journal, logs and leases.
#pragma once

#include "broker/broker.hpp"
#include "services/services.hpp"

namespace gridq::services {

class BrokerRunner final : public Runner {
 public:
  /// Writes a job to the journal, and gives it its id.
  using Enter = std::function<JobId(const JobTerms&, const Command&)>;

  BrokerRunner(Broker& broker, Enter enter) : broker_(broker), enter_(std::move(enter)) {}

  /// In place of `Broker::resume`, for every job.
  void resume(ResumedJob job, Services& services);

  std::vector<ReplicaHost> hosts() const override;
  JobId start(const ServiceSpec& spec, const ReplicaOf& replica, const ReplicaHost& host) override;
  void stop(JobId run) override { broker_.cancel(run, all_tasks); }
  void poll(std::size_t host, std::span<const JobId> suspended) override;

 private:
  Broker& broker_;
  Enter enter_;
};

}  // namespace gridq::services
