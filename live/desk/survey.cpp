#include "live/desk/survey.hpp"

#include <algorithm>

#include "live/desk/service_desk.hpp"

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

std::vector<AgentStatus> survey_agents(const Broker& broker,
                                       const std::map<std::string, Peer>& peers) {
  std::map<std::string, AgentStatus> agents;
  const auto paths = broker.paths();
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
        .capacity = member.incarnation > 0 ? member.advertised : Capacity{.cores = 0}};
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
  return listed;
}

std::vector<ClassStatus> survey_classes(const Office& office) {
  std::vector<ClassStatus> classes;
  for (const JobClass& job_class : office.broker.settings().classes) {
    const auto id = static_cast<ClassId>(classes.size());
    auto [counts, cpu] = office.journal.totals(id);
    counts.waiting = office.broker.backlog().tasks_of(id);
    classes.push_back(
        {job_class.name, job_class.deadline, job_class.weight, job_class.reserve, counts, cpu});
  }
  for (const auto& [task, attempt] : office.broker.attempts().all()) {
    classes[index_of(attempt.job->view.job_class)].counts.add(
        attempt.started ? TaskState::running : TaskState::waiting,
        attempt.job->view.needs.is_replica() ? 0 : 1);
  }
  // Beside declared classes, the two built-in ones are of interest only once they are used.
  const auto declared = static_cast<std::ptrdiff_t>(office.broker.settings().classes.declared());
  const auto is_unused = [&](const ClassStatus& one) {
    return declared > 0 && one.counts.total() == 0;
  };
  classes.erase(std::remove_if(classes.begin() + declared, classes.end(), is_unused),
                classes.end());
  return classes;
}

}  // namespace

Status survey(const Office& office, const std::map<std::string, Peer>& peers) {
  const PolicySettings& policy = office.broker.settings().policy;
  Status status{policy.placement, policy.sharing, survey_agents(office.broker, peers),
                survey_classes(office)};
  office.services.describe(status);
  return status;
}

}  // namespace gridq::live
