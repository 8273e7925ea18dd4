#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <limits>
#include <set>

#include "agents/config/parts.hpp"
#include "base/strings.hpp"

namespace gridq {

bool is_agent_name(std::string_view name) {
  const auto allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
  };
  return !name.empty() && name.size() <= 64 && std::ranges::all_of(name, allowed);
}

namespace config {
namespace {

constexpr std::uint32_t most_members = 100'000;
constexpr std::size_t most_agents = 500'000;
constexpr std::array slurm_keys{"slurm_partition", "slurm_options", "slurm_folder", "slurm_program",
                                "slurm_poll"};

std::vector<std::string> keys_of(Role role) {
  std::vector<std::string> keys{"count", "address", "listen", "machine", "host", "hosts"};
  if (role == Role::broker) {
    keys.insert(keys.end(), {"keep_for", "keep_jobs", "keep_history", "admins"});
  } else {
    keys.emplace_back("scheduler");
  }
  if (role == Role::resource) {
    std::ranges::copy(hardware_keys(), std::back_inserter(keys));
    keys.insert(keys.end(), slurm_keys.begin(), slurm_keys.end());
  }
  std::ranges::copy(policy_keys(), std::back_inserter(keys));
  return keys;
}

std::optional<Address> read_address(const Section& table, std::string_view key) {
  const std::optional<std::string> text = table.text(key);
  if (!text) {
    return std::nullopt;
  }
  return table.blaming(key, [&] { return Address::parse(*text); });
}

AgentConfig read_agent(const Section& table, Role role, const PolicyNames& policies,
                       const GridConfig& config) {
  table.allow(keys_of(role));
  const std::vector<std::string> schedulers = role == Role::router
                                                  ? std::vector<std::string>{"wfq", "rcsp"}
                                                  : std::vector<std::string>{"gps", "reservation"};
  const bool reserves = table.one_of("scheduler", schedulers) == schedulers[1];
  AgentConfig agent{.name = table.name(),
                    .group = table.name(),
                    .role = role,
                    .origin = table.origin(),
                    .policy = read_policy(table, policies, config),
                    .allocation = reserves ? Allocation::reservation : Allocation::provisioning,
                    .address = read_address(table, "address"),
                    .listen = read_address(table, "listen"),
                    .machine = table.text("machine").value_or("")};
  if (agent.listen) {
    table.require("address", R"("head.lab:7400", where the others find it)");
  }
  Retention& kept = agent.retention;
  kept.age = table.positive<Duration>("keep_for").value_or(kept.age);
  kept.jobs = table.count("keep_jobs", 1, 1'000'000'000).value_or(kept.jobs);
  kept.history = table.count("keep_history", 100, 100'000'000).value_or(kept.history);
  agent.admins = read_admins(table);
  read_hardware(table, config, agent);
  for (const char* const key : slurm_keys) {
    if (agent.executor != "slurm" && table.has(key)) {
      table.refuse(key, R"(this resource does not use Slurm; write executor = "slurm")");
    }
  }
  return agent;
}

void place_on(const PlatformHost& host, const Section& table, AgentConfig& agent) {
  agent.host = host.name;
  if (agent.role != Role::resource) {
    return;
  }
  if (agent.cores > host.cores) {
    table.refuse("cores", fmt::format(R"(the host "{}" has only {}; lower it or remove it)",
                                      printable(host.name), host.cores));
  }
  agent.cores = agent.cores.value_or(host.cores);
  agent.speed = host.speed;
}

void add_group(const Section& table, AgentConfig group,
               const std::optional<std::vector<PlatformHost>>& hosts, GridConfig& config) {
  std::optional<std::uint32_t> count = table.count("count", 1, most_members);
  check_host_keys(table, config);
  if (!hosts) {
    group.unexpanded = table.has("hosts") && !count;
    add_members(table, group, count, config);
    return;
  }
  const std::vector<const PlatformHost*> chosen =
      choose_hosts(table, group.role, count, *hosts, config);
  if (table.has("hosts")) {
    count = static_cast<std::uint32_t>(chosen.size());
  }
  const std::size_t first = config.agents.size();
  add_members(table, group, count, config);
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    place_on(*chosen[i], table, config.agents[first + i]);
  }
}

void check_names(const GridConfig& config) {
  std::set<std::string_view> names;
  for (const AgentConfig& agent : config.agents) {
    const bool opens_group = agent.name == agent.group + "-1";
    const auto refuse = [&](std::string_view problem) {
      throw InputError(agent.origin,
                       fmt::format("{}.{}: {}", agent.is_worker ? "pool" : to_text(agent.role),
                                   printable(agent.group), problem));
    };
    if (!is_agent_name(agent.name)) {
      refuse("a name has up to 64 letters, digits, - and _; rename it");
    }
    if (!names.insert(agent.name).second || (opens_group && !names.insert(agent.group).second)) {
      refuse("another agent has the same name; rename one of them");
    }
  }
}

}  // namespace

void add_members(const Section& table, const AgentConfig& group, std::optional<std::uint32_t> count,
                 GridConfig& config) {
  if (config.agents.size() + count.value_or(1) > most_agents) {
    table.refuse("count", fmt::format("a grid can have {} agents", most_agents));
  }
  if (!count) {
    config.agents.push_back(group);
    return;
  }
  for (std::uint32_t i = 0; i < *count; ++i) {
    AgentConfig& member = config.agents.emplace_back(group);
    member.name = fmt::format("{}-{}", group.name, i + 1);
    for (std::optional<Address>* address : {&member.address, &member.listen}) {
      if (*address && (*address)->port + i > std::numeric_limits<std::uint16_t>::max()) {
        table.refuse("address", "the members' ports pass 65535; start from a lower one");
      }
      if (*address) {
        (*address)->port = static_cast<std::uint16_t>((*address)->port + i);
      }
    }
  }
}

void read_agents(const Section& top, const PolicyNames& policies,
                 const std::optional<std::vector<PlatformHost>>& hosts, GridConfig& config) {
  for (const Role role : {Role::broker, Role::router, Role::resource}) {
    for (const Section& table : top.named_tables(to_text(role))) {
      add_group(table, read_agent(table, role, policies, config), hosts, config);
    }
  }
  if (config.agents.empty() || config.agents.front().role != Role::broker) {
    throw InputError(Origin{config.file.string(), 1},
                     "a grid needs a broker; add a line like [broker.main]");
  }
  read_pools(top, config);
  check_names(config);
  std::set<std::string> with_gpus;
  for (const AgentConfig& agent : config.agents) {
    if (agent.gpus > 0) {
      with_gpus.insert(agent.machine);
    }
  }
  for (AgentConfig& agent : config.agents) {
    agent.detects_gpus = agent.detects_gpus && !with_gpus.contains(agent.machine);
  }
}

std::vector<std::size_t> agents_named(const Section& table, std::string_view key,
                                      const std::string& name, const GridConfig& config,
                                      std::optional<Role> role) {
  const auto has_role = [&](const AgentConfig& agent) { return !role || agent.role == role; };
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < config.agents.size(); ++i) {
    const AgentConfig& agent = config.agents[i];
    const bool may_hold = agent.unexpanded && name.starts_with(agent.group + '-');
    if (has_role(agent) && (agent.name == name || agent.group == name || may_hold)) {
      found.push_back(i);
    }
  }
  if (found.empty()) {
    std::vector<std::string> names;
    for (const AgentConfig& agent : config.agents) {
      if (has_role(agent)) {
        names.push_back(agent.name);
      }
      if (has_role(agent) && agent.name == agent.group + "-1") {
        names.push_back(agent.group);
      }
    }
    table.refuse(key, fmt::format(R"(unknown {} "{}"; {})", role ? to_text(*role) : "agent",
                                  printable(name), suggest(name, names)));
  }
  return found;
}

}  // namespace config
}  // namespace gridq
