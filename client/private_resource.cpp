#include "client/private_resource.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "live/system/shell.hpp"

namespace gridq {
namespace {

/// How the resource was started, if that is worse than `shell`; else empty.
std::string handicap_of(const live::LocalAgent& agent, const Shell& shell) {
  if (agent.role != Role::resource || agent.pid.value_or(0) <= 0) {
    return {};
  }
  const Shell own = live::shell_of(*agent.pid);
  std::string handicap = ::geteuid() == 0 ? "" : live::beyond_reach(own, shell);
  // Its tasks get their submitter's CPUs anyway, but it counted its cores among its own.
  return handicap.empty() && !own.cpus.empty() && own.cpus.size() < shell.cpus.size() ? "fewer CPUs"
                                                                                      : handicap;
}

bool has_open_tasks(Client& client) {
  return std::ranges::any_of(client.ask<Status>(GetStatus{}).classes,
                             [](const ClassStatus& of_class) {
                               return of_class.counts.running + of_class.counts.waiting > 0;
                             });
}

}  // namespace

void suit_private_resource(const GridChoice& grid, Client& client, const Shell& shell) {
  const live::StateFolder state = grid.state();
  const auto is_worse = [&](const live::LocalAgent& agent) {
    return !handicap_of(agent, shell).empty();
  };
  if (shell.machine.empty() || std::ranges::none_of(state.agents(), is_worse)) {
    return;
  }
  // Of several commands that find this at once, only the first may restart it.
  const live::File turn = live::lock(state.private_config());
  std::vector<live::LocalAgent> worse = state.agents();
  std::erase_if(worse, std::not_fn(is_worse));
  if (worse.empty()) {
    return;
  }
  if (has_open_tasks(client)) {
    fmt::print(stderr,
               "gridq: the private grid was started with {}, and keeps that until it is idle\n",
               handicap_of(worse.front(), shell));
    return;
  }
  live::stop_agents(std::move(worse));
  bring_up(grid, prepare_launches(state, {}));
}

}  // namespace gridq
