#include "live/grid/agent_plan.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gridq::live {
namespace {

/// Small enough that an urgent message waits little behind one on a slow link.
constexpr Bytes usual_chunk{32'000};
constexpr Bytes largest_chunk{256'000};

/// An agent without an address dials. Between equals, the one nearer the resources does.
bool dials(const GridConfig& config, std::size_t caller, std::size_t called) {
  const bool caller_listens = config.agents[caller].address.has_value();
  const bool called_listens = config.agents[called].address.has_value();
  return caller_listens == called_listens ? caller > called : called_listens;
}

Endpoint endpoint_of(const AgentConfig& agent, const StateFolder& state) {
  if (!agent.address) {
    return state.socket_of(agent.name);
  }
  Address address = *agent.address;
  if (address.is_wildcard()) {
    address.host = agent.machine.empty() ? "localhost" : agent.machine;
  }
  return address;
}

AgentSettings live_settings(const GridConfig& config, const AgentConfig& agent) {
  AgentSettings settings = config.settings_of(agent);
  settings.packet = std::min(config.packet.value_or(usual_chunk), largest_chunk);
  return settings;
}

}  // namespace

KeyFolder key_folder_of(const GridConfig& config, const StateFolder& state) {
  const bool networked = std::ranges::any_of(
      config.agents, [](const AgentConfig& agent) { return agent.address.has_value(); });
  return KeyFolder{networked ? fs::path{config.file}.replace_extension(".keys")
                             : state.path() / "keys"};
}

std::size_t make_missing_keys(const GridConfig& config, const StateFolder& state) {
  std::vector<std::string> names(config.agents.size());
  std::ranges::transform(config.agents, names.begin(), &AgentConfig::name);
  return key_folder_of(config, state).complete(names);
}

void check_dialling(const GridConfig& config) {
  for (const LinkConfig& link : config.links) {
    const AgentConfig& first = config.agents[link.ends[0]];
    const AgentConfig& second = config.agents[link.ends[1]];
    const bool apart =
        !first.machine.empty() && !second.machine.empty() && first.machine != second.machine;
    if (apart && !first.address && !second.address) {
      throw InputError(
          first.origin,
          fmt::format(R"({}.{}.address: "{}" is on another machine and must dial it; add a )"
                      R"(line like address = "{}:7400")",
                      gridq::to_text(first.role), first.group, second.name, first.machine));
    }
  }
}

void check_pools(const GridConfig& config) {
  for (const PoolConfig& pool : config.pools) {
    if (!pool.settings.is_slurm && pool.settings.start.empty()) {
      throw InputError(
          pool.worker.origin,
          fmt::format(R"(pool.{}.start: a live grid needs it; add a line like start = )"
                      R"('ssh "$GRIDQ_WORKER_HOST" gridq worker -', or kind = "slurm")",
                      pool.settings.name));
    }
  }
}

AgentPlan plan_agent(const GridConfig& config, const AgentConfig& agent, const StateFolder& state) {
  const KeyFolder keys = key_folder_of(config, state);
  const auto self = static_cast<std::size_t>(&agent - config.agents.data());
  AgentPlan plan{
      .agent = agent, .settings = live_settings(config, agent), .keys = keys.pair(agent.name)};

  bool is_dialled = false;
  for (const LinkConfig& link : config.links) {
    if (link.ends[0] != self && link.ends[1] != self) {
      continue;
    }
    const std::size_t other = link.ends[link.ends[0] == self ? 1 : 0];
    const AgentConfig& peer = config.agents[other];
    const bool dialling = dials(config, self, other);
    is_dialled |= !dialling;
    plan.neighbours.push_back({peer.name, peer.role, keys.public_key(peer.name),
                               dialling ? std::optional{endpoint_of(peer, state)} : std::nullopt,
                               link.bandwidth});
  }
  if (agent.address) {
    plan.listens_on.emplace_back(agent.listen.value_or(*agent.address));
  }
  if (agent.role == Role::broker || (is_dialled && !agent.address)) {
    plan.listens_on.emplace_back(state.socket_of(agent.name));
  }
  for (const AgentConfig& other : config.agents) {
    if (agent.role == Role::broker && &other != &agent) {
      plan.others.push_back({other.name, other.role, keys.public_key(other.name)});
    }
  }
  plan.config_file = config.file;
  for (const PoolConfig& pool : config.pools) {
    plan.workers.push_back(pool.worker);
  }
  return plan;
}

AgentPlan plan_invited(const Access& access, const fs::path& file, const PolicyNames& policies) {
  // What the machine offers is read as a config of its own, and so is checked like any other.
  std::vector<std::string> settings;
  settings.reserve(access.settings.size());
  for (const std::string& setting : access.settings) {
    settings.push_back(fmt::format("resource.{}.{}", access.name, setting));
  }
  const std::string own_text =
      fmt::format("[broker.{}]\n[resource.{}]\n", access.name == "b" ? "c" : "b", access.name);
  AgentConfig agent = parse_config(own_text, file, settings, policies).agents.back();

  const GridConfig grid = parse_config(access.config, file, {}, policies);
  agent.policy = grid.policy;
  AgentSettings followed = live_settings(grid, agent);
  followed.follows_classes = true;
  return {.agent = agent,
          .settings = std::move(followed),
          .keys = access.keys,
          .neighbours = {{access.broker, Role::broker, access.broker_key, access.endpoint}}};
}

AgentPlan plan_worker(const Access& access, const PolicyNames& policies) {
  const GridConfig grid = parse_config(access.config, access.worker->config_file, {}, policies);
  const AgentConfig& agent = grid.agent_named(access.name);
  AgentSettings followed = live_settings(grid, agent);
  followed.follows_classes = true;
  return {.agent = agent,
          .settings = std::move(followed),
          .keys = access.keys,
          .neighbours = {{access.broker, Role::broker, access.broker_key, access.endpoint}},
          .as_worker = access.worker};
}

}  // namespace gridq::live
