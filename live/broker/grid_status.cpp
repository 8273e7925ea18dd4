#include "live/desk/survey.hpp"

#include <algorithm>

#include "live/desk/service_desk.hpp"
#include "live/system/log.hpp"

namespace gridq::live {
namespace {

std::string state_of(const Peer& peer, bool up) {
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

/// `classes` are those that the status lists.
std::vector<double> shares_of(const Member& member, const std::vector<ClassId>& classes) {
  std::vector<double> shares;
  for (const ClassId id : classes) {
    if (index_of(id) < member.reports.size()) {
      shares.push_back(member.reports[index_of(id)].share);
    }
  }
  return shares;
}

std::vector<AgentStatus> survey_agents(const Broker& broker, const std::vector<ClassId>& classes,
                                       const std::map<std::string, Peer>& peers) {
  std::map<std::string, AgentStatus> agents;
  const auto paths = broker.routes().paths();
  for (const auto& [name, peer] : peers) {
    agents[name] = {name, peer.role, state_of(peer, paths.contains(agent_id(name)))};
  }
  for (const Member& member : broker.roster().members()) {
    const auto peer = peers.find(member.name);
    agents[member.name] = {
        .name = member.name,
        .role = Role::resource,
        .state = state_of(peer != peers.end() ? peer->second : Peer{},
                          member.reachable && !member.silent),
        .remark = broker.remark_on(member),
        .capacity = member.incarnation > 0 ? member.advertised : Capacity{.cores = 0},
        .shares = shares_of(member, classes)};
  }
  for (const auto& [task, attempt] : broker.attempts().all()) {
    agents[attempt.member->name].counts.add(
        attempt.started ? TaskState::running : TaskState::waiting, 1);
  }
  std::vector<AgentStatus> listed{
      {broker.settings().name, Role::broker, "up", broker.placement().remark()}};
  for (auto& [name, agent] : agents) {
    listed.push_back(std::move(agent));
  }
  std::ranges::stable_sort(listed, {}, &AgentStatus::role);
  name_neighbours(broker, listed);
  return listed;
}

std::vector<ClassStatus> survey_classes(const Office& office) {
  std::vector<ClassStatus> classes;
  for (const JobClass& job_class : office.broker.settings().classes) {
    const auto id = static_cast<ClassId>(classes.size());
    auto [counts, cpu] = office.journal.totals(id);
    counts.waiting = office.broker.dispatcher().backlog().tasks_of(id);
    classes.push_back(
        {job_class.name, job_class.deadline, job_class.weight, job_class.reserve, counts, cpu});
  }
  for (const auto& [task, attempt] : office.broker.attempts().all()) {
    classes[index_of(attempt.job->view.job_class)].counts.add(
        attempt.started ? TaskState::running : TaskState::waiting,
        attempt.job->view.needs.is_replica() ? 0 : 1);
  }
  return classes;
}

}  // namespace

Status survey(const Office& office, const std::map<std::string, Peer>& peers) {
  const PolicySettings& policy = office.broker.settings().policy;
  Status status{.placement = policy.placement,
                .sharing = policy.sharing,
                .trouble = office.journal.store().trouble().value_or(""),
                .dropped = log::dropped_messages()};
  // Beside declared classes, the two built-in ones are of interest only once they are used.
  const std::size_t declared = office.broker.settings().classes.declared();
  const std::vector<ClassStatus> classes = survey_classes(office);
  std::vector<ClassId> listed;
  for (std::size_t i = 0; i < classes.size(); ++i) {
    if (declared == 0 || i < declared || classes[i].counts.total() > 0) {
      listed.push_back(static_cast<ClassId>(i));
      status.classes.push_back(classes[i]);
    }
  }
  status.agents = survey_agents(office.broker, listed, peers);
  office.services.describe(status);
  return status;
}

}  // namespace gridq::live
