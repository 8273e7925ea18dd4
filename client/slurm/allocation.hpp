// What a Slurm job asks of a node, as a gridq job's requirements.
#pragma once

#include "client/slurm/arguments.hpp"
#include "messages/client.hpp"

namespace gridq::slurm_commands {

struct Allocation {
  std::string partition;
  std::string class_name;
  std::uint32_t tasks = 1;
  Needs needs;
  std::vector<std::string> tags;
};

/// Throws an InputError if no node of the grid could ever give it, as Slurm does.
Allocation allocation_for(const Arguments& flags, const Status& grid);

/// Throws an InputError unless one node will do.
void require_one_node(const Arguments& flags);

}  // namespace gridq::slurm_commands
