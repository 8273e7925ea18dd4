#include "services/broker_runner.hpp"

#include <fmt/core.h>

namespace gridq::services {

void BrokerRunner::resume(ResumedJob job, Services& services) {
  const bool has_ended = job.fresh.empty() && job.tried.empty();
  if (job.terms.requirements.needs.is_replica() && !has_ended) {
    const bool started = !job.tried.empty() && job.tried.front().state == TaskState::running;
    services.adopt(job.id, job.terms, broker_.resource_named(job.terms.requirements.resource).index,
                   job.age, started);
  }
  broker_.resume(std::move(job));
}

std::vector<ReplicaHost> BrokerRunner::hosts() const {
  std::vector<ReplicaHost> hosts;
  for (const ResourceState& resource : broker_.roster().resources()) {
    // A replica never ends, so it would keep a worker running, and paid for.
    hosts.push_back({{.index = resource.index,
                      .name = resource.name,
                      .capacity = resource.advertised,
                      .pool = resource.pool},
                     resource.usable() && !resource.in_doubt && resource.pool.empty(),
                     resource.drained});
  }
  return hosts;
}

JobId BrokerRunner::start(const ServiceSpec& spec, const ReplicaOf& replica,
                          const ReplicaHost& host) {
  JobTerms terms{.name = fmt::format("{}.{}", spec.name, replica.number),
                 .job_class = broker_.settings().classes.for_unnamed(/*has_deadline=*/false),
                 .requirements = spec.requirements,
                 .replica = replica};
  terms.requirements.resource = host.name;
  Command command = spec.command;
  command.environment.push_back("GRIDQ_SERVICE=" + spec.name);
  command.environment.push_back(fmt::format("GRIDQ_REPLICA={}", replica.number));
  const JobId job = enter_(terms, command);
  broker_.submit(job, terms);
  return job;
}

void BrokerRunner::poll(std::size_t host, std::span<const JobId> suspended) {
  PollReplicas poll;
  const auto& attempts = broker_.attempts().all();
  for (const JobId job : suspended) {
    if (const auto attempt = attempts.find({job, 0}); attempt != attempts.end()) {
      poll.suspended.push_back(attempt->second.ticket());
    }
  }
  broker_.send(broker_.roster().resources()[host].id, std::move(poll));
}

}  // namespace gridq::services
