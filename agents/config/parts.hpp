// The readers of a config's tables. Each adds to the config what later ones refer to.
#pragma once

#include "agents/config/grid_config.hpp"
#include "agents/config/section.hpp"

namespace gridq::config {

/// `[policy]` and `[class.NAME]`.
void read_policy_and_classes(const Section& top, const PolicyNames& policies, GridConfig& config);
/// The keys of `[policy]`, which an agent's table may repeat.
std::vector<std::string> policy_keys();
/// The config's policy, with the table's keys in place of its own.
PolicySettings read_policy(const Section& table, const PolicyNames& policies,
                           const GridConfig& config);

/// `[user.NAME]`, and the `admins` of all brokers.
void read_people(const Section& top, GridConfig& config);
std::optional<std::vector<std::string>> read_admins(const Section& table);

/// `[broker.NAME]`, `[router.NAME]` and `[resource.NAME]`.
/// `hosts` are those of the platform file, if there is one and it was read.
void read_agents(const Section& top, const PolicyNames& policies,
                 const std::optional<std::vector<PlatformHost>>& hosts, GridConfig& config);
/// The keys that say what a resource has, and that a pool says of its workers.
std::vector<std::string> hardware_keys();
void read_hardware(const Section& table, const GridConfig& config, AgentConfig& agent);
/// Members listen on consecutive ports.
void add_members(const Section& table, const AgentConfig& group, std::optional<std::uint32_t> count,
                 GridConfig& config);
/// `[pool.NAME]`, after all other agents.
void read_pools(const Section& top, GridConfig& config);
/// Those that the table's `broker` names, or the only one.
std::vector<std::size_t> read_brokers(const Section& table, const GridConfig& config);

/// Refuses `host` and `hosts` without a platform, and an agent that does not suit one.
void check_host_keys(const Section& table, const GridConfig& config);
/// A host for each member of an agent's table. A resource takes none that an earlier one has.
std::vector<const PlatformHost*> choose_hosts(const Section& table, Role role,
                                              std::optional<std::uint32_t> count,
                                              const std::vector<PlatformHost>& hosts,
                                              const GridConfig& config);
/// The agent of that name, or the members of a counted one. `key` takes the blame if there is none.
std::vector<std::size_t> agents_named(const Section& table, std::string_view key,
                                      const std::string& name, const GridConfig& config,
                                      std::optional<Role> role = {});

template <class Q>
Spread<Q> read_spread(const Section& table, std::string_view key) {
  if (!table.is_table(key)) {
    return {table.quantity<Q>(key).value_or(Q{})};
  }
  const Section spread = table.table(key);
  spread.allow({"mean", "cv"});
  spread.require("mean", '"' + std::string{example_quantity<Q>()} + '"');
  return {*spread.quantity<Q>("mean"), spread.number("cv", 0, 100).value_or(0)};
}

/// `[[link]]`.
void read_links(const Section& top, GridConfig& config);
/// The pairs of agents that a list of two names stands for.
std::vector<std::array<std::size_t, 2>> pairs_named(const Section& table, std::string_view key,
                                                    const GridConfig& config);

void read_workloads(const Section& top, GridConfig& config);
void read_events(const Section& top, GridConfig& config);

}  // namespace gridq::config
