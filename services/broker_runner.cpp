#include "broker/services/broker_runner.hpp"

#include <fmt/core.h>

namespace gridq::services {

void BrokerRunner::resume(ResumedJob job, Services& services) {
  const bool has_ended = job.fresh.empty() && job.tried.empty();
  if (job.terms.requirements.needs.is_replica() && !has_ended) {
    const bool started = !job.tried.empty() && job.tried.front().state == TaskState::running;
    services.adopt(job.id, job.terms, broker_.member_named(job.terms.requirements.resource).index,
                   job.age, started);
  }
  broker_.resume(std::move(job));
}

std::vector<Host> BrokerRunner::hosts() const {
  std::vector<Host> hosts;
  for (const Member& member : broker_.roster().members()) {
    hosts.push_back({{member.index, member.name, member.advertised},
                     member.usable() && !member.in_doubt,
                     member.drained});
  }
  return hosts;
}

JobId BrokerRunner::start(const ServiceSpec& spec, const ReplicaOf& replica, const Host& host) {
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

void BrokerRunner::tend(std::size_t host, std::span<const JobId> suspended) {
  Tend tend;
  const auto& attempts = broker_.attempts().all();
  for (const JobId job : suspended) {
    if (const auto attempt = attempts.find({job, 0}); attempt != attempts.end()) {
      tend.suspended.push_back(attempt->second.ticket());
    }
  }
  broker_.send(broker_.roster().members()[host].id, std::move(tend));
}

}  // namespace gridq::services
