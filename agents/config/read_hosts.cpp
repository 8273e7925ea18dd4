// Which hosts of a platform file an agent's `host` or `hosts` stands for.
#include <fmt/core.h>
#include <fnmatch.h>

#include <set>

#include "agents/config/parts.hpp"
#include "base/strings.hpp"

namespace gridq::config {
namespace {

using Hosts = std::vector<const PlatformHost*>;

Hosts matching(const Section& table, std::string_view key, const std::vector<PlatformHost>& hosts) {
  Hosts found;
  std::set<const PlatformHost*> seen;
  for (const std::string& pattern :
       table.is_list(key) ? table.texts(key) : std::vector{*table.text(key)}) {
    bool matched = false;
    for (const PlatformHost& host : hosts) {
      if (host.name == pattern || ::fnmatch(pattern.c_str(), host.name.c_str(), 0) == 0) {
        matched = true;
        if (seen.insert(&host).second) {
          found.push_back(&host);
        }
      }
    }
    if (!matched) {
      std::vector<std::string> names;
      names.reserve(hosts.size());
      for (const PlatformHost& host : hosts) {
        names.push_back(host.name);
      }
      table.refuse(key, fmt::format(R"(the platform has no host like "{}"; {})", printable(pattern),
                                    printable(suggest(pattern, names))));
    }
  }
  return found;
}

void drop_taken(Hosts& hosts, const GridConfig& config) {
  std::set<std::string_view> taken;
  for (const AgentConfig& agent : config.agents) {
    if (agent.role == Role::resource) {
      taken.insert(agent.host);
    }
  }
  std::erase_if(hosts, [&](const PlatformHost* host) { return taken.contains(host->name); });
}

}  // namespace

void check_host_keys(const Section& table, const GridConfig& config) {
  const std::string_view key = table.has("hosts") ? "hosts" : "host";
  if (config.platform.empty()) {
    if (table.has(key)) {
      table.refuse(key, R"(it needs a platform; add platform = "FILE.xml" under [sim], or use )"
                        "`machine` for a live grid");
    }
    return;
  }
  table.require(key, R"("NAME", a host of the platform; or hosts = "*")");
  if (table.has("host") && table.has("hosts")) {
    table.refuse("hosts", "give `host` or `hosts`, not both");
  }
  if (table.has("speed")) {
    table.refuse("speed", "the platform gives each host's speed; remove this");
  }
}

Hosts choose_hosts(const Section& table, Role role, std::optional<std::uint32_t> count,
                   const std::vector<PlatformHost>& hosts, const GridConfig& config) {
  const std::string_view key = table.has("hosts") ? "hosts" : "host";
  Hosts found = matching(table, key, hosts);
  if (role == Role::resource) {
    drop_taken(found, config);
  }
  if (found.empty()) {
    table.refuse(key, "names no host that is still free; a host takes one resource");
  }
  if (key == "host") {
    found.resize(1);
    if (role != Role::resource) {
      return Hosts(count.value_or(1), found.front());
    }
  }
  if (count > found.size()) {
    table.refuse("count", fmt::format("`{}` gives only {}; name more with `hosts`, or lower this",
                                      key, found.size()));
  }
  found.resize(count.value_or(found.size()));
  return found;
}

}  // namespace gridq::config
