#include "services/status.hpp"

#include <fmt/format.h>

#include <cmath>

#include "broker/roster.hpp"

namespace gridq::services {
namespace {

std::string describe(const Ending& ending) {
  if (ending.kind == Ending::Kind::exited) {
    return fmt::format("exit code {}", ending.code);
  }
  return ending.detail.empty() ? "cancelled" : ending.detail;
}

std::string_view obstacle(const ServiceSpec& spec, const ReplicaHost& host,
                          const Occupancy& occupancy) {
  const Needs& needs = spec.requirements.needs;
  const Needs& taken = occupancy.reserved();
  if (!host.pool.empty()) {
    return "only for jobs, in a pool";
  }
  if (!host.usable) {
    return host.drained ? "drained" : "down";
  }
  if (!satisfies(host, {.tags = spec.requirements.tags})) {
    return spec.command.image.empty() ? "without a required tag"
                                      : "without a container runtime or a required tag";
  }
  if (std::uint64_t{taken.millicores} + needs.millicores >
      std::uint64_t{host.capacity.cores} * 1000) {
    return "short of cores";
  }
  if (taken.memory + needs.memory > host.capacity.memory) {
    return "short of memory";
  }
  if (taken.gpus + needs.gpus > host.capacity.gpus) {
    return "short of GPUs";
  }
  return satisfies(host, spec.requirements)
             ? "at an affinity limit"
             : "without its folder (with scratch = true it runs anywhere)";
}

class Report {
 public:
  Report(const Manager& manager, const Analyzer& analyzer, Time now)
      : manager_(manager), analyzer_(analyzer), now_(now) {}

  ServiceStatus of(const Service& service) {
    const ServiceSpec& spec = service.spec;
    const Needs& needs = spec.requirements.needs;
    ServiceStatus status{spec.name,      spec.replicas,          spec.revision,
                         spec.suspended, needs.reserved_cores(), needs.memory,
                         service.moves};
    no_room_.reset();
    for (const Replica& replica : service.replicas) {
      status.runs.push_back(replica.run ? of_run(replica) : of_absent(replica));
      status.runs.back().failing = replica.failures_in_a_row > 0 &&
                                   (!replica.run || !replica.run->ready || replica.is_stale());
      if (replica.successor) {
        ReplicaStatus& next = status.runs.emplace_back(basics(replica, *replica.successor));
        next.remark = "takes over from " + manager_.hosts()[replica.run->host].name;
      }
    }
    return status;
  }

 private:
  ReplicaStatus basics(const Replica& replica, const Run& run) const {
    const char* const going = run.ready ? "running" : "starting";
    return {.number = replica.number,
            .state = replica.spec->suspended ? "suspended" : going,
            .job = run.job,
            .resource = manager_.hosts()[run.host].name,
            .restarts = replica.restarts,
            .revision = run.revision};
  }

  ReplicaStatus of_run(const Replica& replica) const {
    ReplicaStatus status = basics(replica, *replica.run);
    if (const Reading* const reading = analyzer_.latest_of(replica.id)) {
      status.cpu = replica.spec->suspended ? 0 : reading->cpu;
      status.demand = replica.spec->suspended ? 0 : reading->demand;
      status.memory = reading->memory;
    }
    std::vector<std::string> remarks;
    if (const ReplicaHost& host = manager_.hosts()[replica.run->host]; !host.usable) {
      remarks.push_back(host.name + (host.drained ? " is drained" : " does not answer"));
    }
    if (replica.is_stale()) {
      remarks.push_back(fmt::format("still revision {}", replica.run->revision));
    }
    if (replica.last_failure) {
      remarks.push_back(fmt::format("job {} ended: {}",
                                    static_cast<std::uint64_t>(replica.last_failure->job),
                                    describe(replica.last_failure->ending)));
    }
    status.remark = fmt::format("{}", fmt::join(remarks, "; "));
    return status;
  }

  ReplicaStatus of_absent(const Replica& replica) {
    ReplicaStatus status{.number = replica.number,
                         .job = replica.last_failure ? replica.last_failure->job : JobId{},
                         .restarts = replica.restarts};
    if (replica.spec->suspended) {
      status.state = "suspended";
    } else if (replica.last_failure && replica.backoff_until > now_) {
      status.state = "backoff";
      status.remark =
          fmt::format("{}; starts again in {:.0f}s", describe(replica.last_failure->ending),
                      std::ceil((replica.backoff_until - now_).value()));
    } else {
      if (!no_room_) {
        no_room_ = why_no_room(manager_, *replica.spec);
      }
      status.state = "pending";
      status.remark = *no_room_;
    }
    return status;
  }

  const Manager& manager_;
  const Analyzer& analyzer_;
  Time now_;
  std::optional<std::string> no_room_;
};

}  // namespace

std::string why_no_room(const Manager& manager, const ServiceSpec& spec) {
  std::map<std::string_view, std::vector<std::string_view>> hosts_by_obstacle;
  for (std::size_t i = 0; i < manager.hosts().size(); ++i) {
    const ReplicaHost& host = manager.hosts()[i];
    if (manager.occupancies()[i].room_for(spec, host) > 0) {
      return {};
    }
    hosts_by_obstacle[obstacle(spec, host, manager.occupancies()[i])].push_back(host.name);
  }
  std::vector<std::string> parts;
  parts.reserve(hosts_by_obstacle.size());
  for (const auto& [reason, hosts] : hosts_by_obstacle) {
    parts.push_back(hosts.size() == 1 ? fmt::format("{} is {}", hosts.front(), reason)
                                      : fmt::format("{} resources are {}", hosts.size(), reason));
  }
  return parts.empty() ? "no resource has joined the grid yet"
                       : fmt::format("{}", fmt::join(parts, "; "));
}

std::vector<ServiceStatus> status_of(const Manager& manager, const Analyzer& analyzer, Time now) {
  Report report{manager, analyzer, now};
  std::vector<ServiceStatus> statuses;
  for (const auto& [name, service] : manager.services()) {
    statuses.push_back(report.of(service));
  }
  return statuses;
}

}  // namespace gridq::services
