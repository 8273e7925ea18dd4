#include "live/broker/grid_status.hpp"

#include <algorithm>

#include "live/system/log.hpp"

namespace gridq::live {
namespace {

std::string state_of(const Admission& peer, bool up) {
  if (peer.revoked) {
    return "revoked";
  }
  if (peer.role == Role::client) {
    return "invited";
  }
  return up ? (peer.drained ? "drained" : "up") : "down";
}

void name_neighbours(const Broker& broker, std::vector<AgentStatus>& agents) {
  std::unordered_map<AgentId, std::string> names;
  for (const AgentStatus& agent : agents) {
    names[agent_id(agent.name)] = agent.name;
  }
  for (AgentStatus& agent : agents) {
    for (const AgentId neighbour : broker.routes().neighbours_of(agent_id(agent.name))) {
      if (agent.state != "down" && names.contains(neighbour)) {
        agent.neighbours.push_back(names.at(neighbour));
      }
    }
  }
}

void add_troubles(const Broker& broker, std::vector<AgentStatus>& agents) {
  for (AgentStatus& agent : agents) {
    const std::string trouble = broker.routes().trouble_of(agent_id(agent.name));
    if (!trouble.empty() && agent.state != "down") {
      agent.remark += (agent.remark.empty() ? "" : "; ") + trouble;
    }
  }
}

/// `classes` are those that the status lists.
std::vector<double> shares_of(const ResourceState& resource, const std::vector<ClassId>& classes) {
  std::vector<double> shares;
  for (const ClassId id : classes) {
    if (index_of(id) < resource.reports.size()) {
      shares.push_back(resource.reports[index_of(id)].share);
    }
  }
  return shares;
}

std::vector<AgentStatus> agent_statuses(const Broker& broker, const std::vector<ClassId>& classes,
                                        const std::map<std::string, Admission>& peers) {
  std::map<std::string, AgentStatus> agents;
  const auto paths = broker.routes().paths();
  for (const auto& [name, peer] : peers) {
    agents[name] = {name, peer.role, state_of(peer, paths.contains(agent_id(name)))};
  }
  for (const ResourceState& resource : broker.roster().resources()) {
    if (!resource.pool.empty() && resource.incarnation == 0 && !resource.has_attempts()) {
      continue;  // It is yet to come, or gone.
    }
    const auto peer = peers.find(resource.name);
    agents[resource.name] = {
        .name = resource.name,
        .role = Role::resource,
        .state =
            state_of(peer != peers.end() ? peer->second : Admission{.drained = resource.drained},
                     resource.reachable && !resource.silent),
        .remark = broker.remark_on(resource),
        .capacity = resource.incarnation > 0 ? resource.advertised : Capacity{.cores = 0},
        .shares = shares_of(resource, classes),
        .pool = resource.pool};
  }
  for (const auto& [task, attempt] : broker.attempts().all()) {
    AgentStatus& agent = agents[attempt.resource->name];
    agent.counts.add(attempt.started ? TaskState::running : TaskState::waiting, 1);
    agent.counts.paused += attempt.placed.state == Assignment::State::paused ? 1 : 0;
    if (attempt.started) {
      add_use(attempt, agent.used);
    }
  }
  std::vector<AgentStatus> listed{
      {broker.settings().name, Role::broker, "up", broker.placement().remark()}};
  for (auto& [name, agent] : agents) {
    listed.push_back(std::move(agent));
  }
  std::ranges::stable_sort(listed, {}, &AgentStatus::role);
  name_neighbours(broker, listed);
  add_troubles(broker, listed);
  return listed;
}

std::vector<ClassStatus> class_statuses(const Broker& broker, SqliteJournal& journal) {
  std::vector<ClassStatus> classes;
  for (const JobClass& job_class : broker.settings().classes) {
    const auto id = static_cast<ClassId>(classes.size());
    auto [counts, cpu] = journal.totals(id);
    counts.waiting = broker.dispatcher().backlog().tasks_of(id);
    classes.push_back(
        {job_class.name, job_class.deadline, job_class.weight, job_class.reserve, counts, cpu});
  }
  for (const auto& [task, attempt] : broker.attempts().all()) {
    classes[index_of(attempt.job->view.terms.job_class)].counts.add(
        attempt.started ? TaskState::running : TaskState::waiting,
        attempt.job->view.needs().is_replica() ? 0 : 1);
  }
  return classes;
}

}  // namespace

void add_use(const Attempt& attempt, Needs& used) {
  const Needs& needs = attempt.job->view.needs();
  const bool has_cores = attempt.placed.state != Assignment::State::paused && !needs.is_replica();
  used.cpus += has_cores ? attempt.placed.threads() : 0;
  used.millicores += needs.millicores;
  used.memory += std::max(needs.memory, attempt.placed.memory);
  const std::uint32_t gpu_parts = used.gpus * parts_per_gpu + used.gpu_share + needs.gpu_parts();
  used.gpus = gpu_parts / parts_per_gpu;
  used.gpu_share = static_cast<std::uint16_t>(gpu_parts % parts_per_gpu);
}

Status grid_status(const Broker& broker, SqliteJournal& journal,
                   const std::map<std::string, Admission>& peers) {
  const PolicySettings& policy = broker.settings().policy;
  Status status{.placement = policy.placement,
                .sharing = policy.sharing,
                .trouble = journal.store().trouble().value_or(""),
                .dropped = log::dropped_messages()};
  // Beside declared classes, the two built-in ones are of interest only once they are used.
  const std::size_t declared = broker.settings().classes.declared();
  const std::vector<ClassStatus> classes = class_statuses(broker, journal);
  std::vector<ClassId> listed;
  for (std::size_t i = 0; i < classes.size(); ++i) {
    if (declared == 0 || i < declared || classes[i].counts.total() > 0) {
      listed.push_back(static_cast<ClassId>(i));
      status.classes.push_back(classes[i]);
    }
  }
  status.agents = agent_statuses(broker, listed, peers);
  for (const Pool& pool : broker.pools().all()) {
    status.pools.push_back(pool.status(broker.now()));
  }
  return status;
}

}  // namespace gridq::live
