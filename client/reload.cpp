#include "client/reload.hpp"

#include <fmt/format.h>

#include "base/strings.hpp"
#include "live/grid/restart.hpp"

namespace gridq {
namespace {

std::vector<live::LocalAgent> agents_to_reload(const live::StateFolder& state,
                                               const std::vector<std::string>& named) {
  std::vector<live::LocalAgent> agents = state.agents();
  std::erase_if(agents, [](const live::LocalAgent& agent) { return agent.pid.value_or(0) <= 0; });
  if (agents.empty()) {
    throw std::runtime_error(fmt::format(
        "no agent runs in {}; reload on the machines that run them, or start with `gridq up`",
        state.path().string()));
  }

  std::vector<std::string> names(agents.size());
  std::ranges::transform(agents, names.begin(), &live::LocalAgent::name);
  for (const std::string& name : named) {
    if (std::ranges::count(names, name) == 0) {
      throw InputError(
          fmt::format(R"(no agent "{}" runs here; {})", printable(name), suggest(name, names)));
    }
  }
  std::erase_if(agents, [&](const live::LocalAgent& agent) {
    return !named.empty() && std::ranges::count(named, agent.name) == 0;
  });

  for (const live::LocalAgent& agent : agents) {
    if (!live::can_restart(*agent.pid)) {
      throw std::runtime_error(fmt::format(
          "{} runs a version that cannot reload; this once, use `gridq down` and `gridq up`",
          agent.name));
    }
  }
  return agents;
}

/// As opposed to under systemd or in a terminal, where new agents belong too.
bool runs_detached(const live::LocalAgent& agent) {
  const auto words = live::read_if_there(fmt::format("/proc/{}/cmdline", *agent.pid));
  return words && words->find("--detached") != std::string::npos;
}

/// An invited resource may have its access file anywhere.
bool runs_from_config(const live::StateFolder& state, const live::LocalAgent& agent) {
  const auto words = live::read_if_there(fmt::format("/proc/{}/cmdline", *agent.pid));
  const std::optional<std::filesystem::path> config = state.config();
  return words && config && words->find(config->filename()) != std::string::npos;
}

void retire_agents(const std::vector<live::LocalAgent>& gone, bool broker_agrees) {
  for (const live::LocalAgent& agent : gone) {
    if (broker_agrees && agent.role != Role::broker) {
      live::stop_agents({agent});
      fmt::print(stderr, "Stopped {}, which is no longer in the config.\n", agent.name);
    } else {
      fmt::print(stderr, "{} is no longer in the config, and runs on until `gridq down`.\n",
                 agent.name);
    }
  }
}

}  // namespace

void reload(const GridChoice& grid, const std::vector<std::string>& named) {
  const live::StateFolder state = grid.state();
  const std::vector<live::LocalAgent> agents = agents_to_reload(state, named);
  std::vector<live::Launch> launches =
      state.config() ? prepare_launches(state, {}) : std::vector<live::Launch>{};
  const bool detached = std::ranges::all_of(agents, runs_detached);

  // Brokers come first, and refuse a config that has lost a resource with tasks.
  std::vector<live::LocalAgent> gone;
  bool broker_agrees = false;
  for (const live::File turn = live::lock(state.path()); const live::LocalAgent& agent : agents) {
    if (std::ranges::count(launches, agent.name, &live::Launch::name) == 0 &&
        runs_from_config(state, agent)) {
      gone.push_back(agent);
      continue;
    }
    live::ask_to_restart(state, agent);
    broker_agrees = broker_agrees || agent.role == Role::broker;
    fmt::print(stderr, "Reloaded {}.\n", agent.name);
  }
  retire_agents(gone, broker_agrees);

  const auto is_down = [&](const live::Launch& launch) { return !state.pid_of(launch.name); };
  for (const live::Launch& launch : launches) {
    if (!detached && named.empty() && is_down(launch)) {
      fmt::print(stderr, "{} does not run; start it as you did the others.\n", launch.name);
    }
  }
  if (!detached || !named.empty()) {
    std::erase_if(launches, is_down);
  }
  for (const std::string& name : bring_up(grid, launches)) {
    fmt::print(stderr, "Started {}.\n", name);
  }
}

}  // namespace gridq
