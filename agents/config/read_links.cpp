#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "agents/config/parts.hpp"

namespace gridq::config {
namespace {

constexpr std::size_t most_links = 2'000'000;

std::string too_many_links() {
  return fmt::format("a grid can have {} links; join its agents through routers", most_links);
}

void link_brokers_to_resources(GridConfig& config) {
  const std::vector<AgentConfig>& agents = config.agents;
  for (std::size_t from = 0; from < agents.size() && agents[from].role == Role::broker; ++from) {
    for (std::size_t to = from + 1; to < agents.size(); ++to) {
      if (agents[to].role == Role::resource && !agents[to].is_worker) {
        config.links.push_back({.ends = {from, to}});
      }
    }
    if (config.links.size() > most_links) {
      throw InputError(agents[from].origin, too_many_links());
    }
  }
}

/// A worker dials its broker, whatever other links there are.
void link_workers(const std::set<std::array<std::size_t, 2>>& joined, GridConfig& config) {
  for (const PoolConfig& pool : config.pools) {
    for (std::size_t i = 0; i < config.agents.size(); ++i) {
      if (config.agents[i].is_worker && config.agents[i].group == pool.settings.name &&
          !joined.contains({pool.broker, i})) {
        config.links.push_back({.ends = {pool.broker, i}});
      }
    }
  }
}

bool is_link_of_worker(const LinkConfig& link, const GridConfig& config) {
  return config.agents[link.ends[1]].is_worker;
}

void check_link_of_worker(const Section& table, const LinkConfig& link, const GridConfig& config) {
  for (const PoolConfig& pool : config.pools) {
    if (is_link_of_worker(link, config) &&
        config.agents[link.ends[1]].group == pool.settings.name && link.ends[0] != pool.broker) {
      table.refuse("between", fmt::format("the workers of {} talk only to their broker, {}",
                                          pool.settings.name, config.agents[pool.broker].name));
    }
  }
}

std::vector<bool> reached_from(Role role, const GridConfig& config) {
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i < config.agents.size(); ++i) {
    if (config.agents[i].role == role) {
      starts.push_back(i);
    }
  }
  return config.reached_from(std::move(starts));
}

void check_paths(const GridConfig& config) {
  const std::vector<bool> has_broker = reached_from(Role::broker, config);
  const std::vector<bool> has_resource = reached_from(Role::resource, config);
  // Resources stand last, and one that is cut off is the likelier slip.
  const bool any_resource = config.agents.back().role == Role::resource;
  for (std::size_t i = config.agents.size(); i-- > 0;) {
    const AgentConfig& agent = config.agents[i];
    const bool cut_off = agent.role == Role::resource
                             ? !has_broker[i]
                             : agent.role == Role::broker && any_resource && !has_resource[i];
    if (cut_off) {
      const std::string_view wanted = agent.role == Role::resource ? "broker" : "resource";
      throw InputError(
          agent.origin,
          fmt::format(R"({0}.{1}: "{2}" is unreachable from every {3}; add a [[link]] )"
                      "between it and a {3}, or a router that leads to one",
                      to_text(agent.role), agent.group, agent.name, wanted));
    }
  }
}

}  // namespace

std::vector<std::array<std::size_t, 2>> pairs_named(const Section& table, std::string_view key,
                                                    const GridConfig& config) {
  const std::vector<std::string> names = table.texts(key);
  if (names.size() != 2) {
    table.refuse(key, fmt::format(R"(must name two agents, like {} = ["a", "b"])", key));
  }
  const std::vector<std::size_t> seconds = agents_named(table, key, names[1], config);
  std::vector<std::array<std::size_t, 2>> pairs;
  for (const std::size_t first : agents_named(table, key, names[0], config)) {
    for (const std::size_t second : seconds) {
      // A counted name paired with itself joins each two of its members once.
      if (names[0] == names[1] ? first < second : first != second) {
        pairs.push_back({std::min(first, second), std::max(first, second)});
      }
    }
    if (pairs.size() > most_links) {
      table.refuse(key, too_many_links());
    }
  }
  if (pairs.empty()) {
    table.refuse(key, "names the same agent twice; name two different ones");
  }
  return pairs;
}

void read_links(const Section& top, GridConfig& config) {
  std::set<std::array<std::size_t, 2>> joined;
  for (const Section& table : top.listed_tables("link")) {
    table.allow({"between", "bandwidth", "latency"});
    if (!config.platform.empty() && table.has("latency")) {
      table.refuse("latency", "the platform gives each route's latency; remove this");
    }
    const Bandwidth bandwidth = table.positive<Bandwidth>("bandwidth").value_or(unlimited);
    const Duration latency = table.quantity<Duration>("latency").value_or(Duration{});
    for (const auto& ends : pairs_named(table, "between", config)) {
      if (!joined.insert(ends).second) {
        table.refuse("between",
                     fmt::format(R"("{}" and "{}" already have a link; remove one)",
                                 config.agents[ends[0]].name, config.agents[ends[1]].name));
      }
      config.links.push_back({ends, bandwidth, latency});
      check_link_of_worker(table, config.links.back(), config);
    }
    if (config.links.size() > most_links) {
      table.refuse("between", too_many_links());
    }
  }
  if (std::ranges::all_of(
          config.links, [&](const LinkConfig& link) { return is_link_of_worker(link, config); })) {
    link_brokers_to_resources(config);
  }
  link_workers(joined, config);
  check_paths(config);
}

}  // namespace gridq::config
