// A grid as Slurm's partitions: one of everything, one for each class, and one for each tag.
#pragma once

#include "messages/client.hpp"

namespace gridq::slurm_commands {

inline constexpr std::string_view default_partition = "all";

struct Partition {
  std::string name;
  bool is_class = false;
  bool is_tag = false;
  std::vector<AgentStatus> nodes;
};

/// The default comes first.
std::vector<Partition> partitions_of(const Status& status);

}  // namespace gridq::slurm_commands
