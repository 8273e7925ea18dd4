// From a config, or an invitation, to what one live agent listens on and whom it dials.
#pragma once

#include "agents/config/grid_config.hpp"
#include "live/grid/access.hpp"
#include "live/grid/state_folder.hpp"
#include "live/journal/sqlite_journal.hpp"
#include "live/net/mesh.hpp"

namespace gridq::live {

struct AgentPlan {
  AgentConfig agent;
  AgentSettings settings;
  KeyPair keys;
  std::vector<Endpoint> listens_on;
  std::vector<Neighbour> neighbours;
  /// For a broker: the config's other agents, and its text.
  std::vector<Admission> others;
  std::string config_text;
  fs::path config_file;
  /// For a broker: what the workers of each of its pools are.
  std::vector<AgentConfig> workers;
  std::optional<WorkerTerms> as_worker;
};

/// Beside the config if the grid spans machines, so that both can be copied; else in the state
/// folder.
KeyFolder key_folder_of(const GridConfig& config, const StateFolder& state);
/// Returns how many it made.
std::size_t make_missing_keys(const GridConfig& config, const StateFolder& state);

/// Throws an InputError for a link that neither end could dial.
void check_dialling(const GridConfig& config);

/// Throws an InputError for a pool that could start no worker.
void check_pools(const GridConfig& config);

AgentPlan plan_agent(const GridConfig& config, const AgentConfig& agent, const StateFolder& state);
AgentPlan plan_invited(const Access& access, const fs::path& file, const PolicyNames& policies);
AgentPlan plan_worker(const Access& access, const PolicyNames& policies);

}  // namespace gridq::live
