#include "client/slurm/partitions.hpp"

#include <map>

namespace gridq::slurm_commands {

std::vector<Partition> partitions_of(const Status& status) {
  std::vector<AgentStatus> nodes = status.agents;
  std::erase_if(nodes, [](const AgentStatus& agent) {
    return agent.role != Role::resource || agent.capacity.cores == 0 || agent.state == "revoked";
  });
  std::map<std::string, Partition> named;
  for (const AgentStatus& node : nodes) {
    for (const std::string& tag : node.capacity.tags) {
      named[tag].is_tag = true;
      named[tag].nodes.push_back(node);
    }
  }
  for (const ClassStatus& job_class : status.classes) {
    Partition& partition = named[job_class.name];
    partition.is_class = true;
    if (!partition.is_tag) {
      partition.nodes = nodes;
    }
  }
  std::vector<Partition> partitions{{.name = std::string{default_partition}, .nodes = nodes}};
  named.erase(partitions.front().name);
  for (auto& [name, partition] : named) {
    partition.name = name;
    partitions.push_back(std::move(partition));
  }
  return partitions;
}

}  // namespace gridq::slurm_commands
