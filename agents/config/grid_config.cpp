#include "agents/config/grid_config.hpp"

#include <fmt/core.h>

#include "agents/config/parts.hpp"
#include "base/strings.hpp"

namespace gridq {

AgentSettings GridConfig::settings_of(const AgentConfig& agent) const {
  People own = agent.role == Role::broker ? people : People{};
  own.admins = agent.admins ? agent.admins : own.admins;
  std::vector<PoolSettings> own_pools;
  for (const PoolConfig& pool : pools) {
    if (agents[pool.broker].name == agent.name) {
      own_pools.push_back(pool.settings);
    }
  }
  return {.name = agent.name,
          .role = agent.role,
          .policy = agent.policy,
          .allocation = agent.allocation,
          .classes = classes,
          .packet = packet,
          .lease = lease,
          .agent_names = agent_names,
          .people = std::move(own),
          .pools = std::move(own_pools)};
}

void GridConfig::drop_workers() {
  std::erase_if(links, [&](const LinkConfig& link) { return agents[link.ends[1]].is_worker; });
  std::erase_if(agents, [](const AgentConfig& agent) { return agent.is_worker; });
  events.clear();
}

const AgentConfig& GridConfig::agent_named(std::string_view name) const {
  std::vector<std::string> names;
  for (const AgentConfig& agent : agents) {
    if (agent.name == name) {
      return agent;
    }
    names.push_back(agent.name);
  }
  throw InputError(Origin{file.string()}, fmt::format(R"(no agent is named "{}"; {})",
                                                      printable(name), suggest(name, names)));
}

void GridConfig::require_speeds() const {
  for (const AgentConfig& agent : agents) {
    if (agent.role == Role::resource && !agent.speed && platform.empty()) {
      throw InputError(agent.origin,
                       fmt::format(R"({}.{}.speed: a simulation needs it; add a )"
                                   R"(line like speed = "250MIPS")",
                                   agent.is_worker ? "pool" : "resource", agent.group));
    }
  }
}

std::vector<bool> GridConfig::reached_from(std::vector<std::size_t> starts) const {
  std::vector<std::vector<std::size_t>> neighbours(agents.size());
  for (const auto& [ends, bandwidth, latency] : links) {
    neighbours[ends[0]].push_back(ends[1]);
    neighbours[ends[1]].push_back(ends[0]);
  }
  std::vector<bool> reached(agents.size());
  for (std::vector<std::size_t> frontier = std::move(starts); !frontier.empty();) {
    const std::size_t agent = frontier.back();
    frontier.pop_back();
    for (const std::size_t next : neighbours[agent]) {
      if (!reached[next] && agents[next].role == Role::router) {
        frontier.push_back(next);
      }
      reached[next] = true;
    }
  }
  return reached;
}

GridConfig parse_config(std::string text, const std::filesystem::path& file,
                        const std::vector<std::string>& overrides, const PolicyNames& policies,
                        const HostLister& list_hosts) {
  const Section top = Section::parse(std::move(text), file.string(), overrides);
  if (top.count("version", 1, 1000).value_or(1) != 1) {
    top.refuse("version", "this gridq reads version 1; upgrade it to read a later one");
  }
  top.allow({"version", "policy", "class", "broker", "router", "resource", "link", "network", "sim",
             "workload", "event", "user", "admins", "pool"});
  GridConfig config{.file = file};

  const Section network = top.table("network");
  network.allow({"packet", "lease"});
  config.packet = network.positive<Bytes>("packet");
  config.lease = network.positive<Duration>("lease").value_or(config.lease);

  const Section sim = top.table("sim");
  sim.allow({"duration", "platform"});
  config.duration = sim.quantity<Duration>("duration");
  std::optional<std::vector<PlatformHost>> hosts;
  if (const std::optional<std::string> platform = sim.text("platform")) {
    config.platform = file.parent_path() / *platform;
    hosts = list_hosts ? std::optional{list_hosts(config.platform)} : std::nullopt;
  }

  config::read_policy_and_classes(top, policies, config);
  config::read_people(top, config);
  if (hosts && top.has("pool")) {
    top.refuse("pool", "a platform has no hosts for workers; simulate pools without one");
  }
  config::read_agents(top, policies, hosts, config);
  AgentNames names;
  for (const AgentConfig& agent : config.agents) {
    names.emplace(agent_id(agent.name), agent.name);
  }
  config.agent_names = std::make_shared<const AgentNames>(std::move(names));
  config::read_links(top, config);
  config::read_workloads(top, config);
  config::read_events(top, config);
  return config;
}

}  // namespace gridq
