// What an agent finds out, or finds again, before it fronts a partition.
#pragma once

#include "agents/config/grid_config.hpp"
#include "live/system/file.hpp"

namespace gridq::live::slurm {

struct Setup {
  std::string resource;
  /// With `program` filled in.
  SlurmConfig config;
  /// Starts the names of this agent's Slurm jobs, in all its lives, and those of no other agent.
  std::string job_prefix;
  /// Holds a TaskFolder for each attempt.
  fs::path tasks;
  fs::path script;
  Capacity capacity;
};

/// `state` is the agent's own folder. Throws an InputError if Slurm or the partition is not there,
/// and another error if the controller is away and the size of the partition is not yet known.
Setup set_up(const AgentConfig& agent, const fs::path& state);

}  // namespace gridq::live::slurm
