#include "sim/runtime/events.hpp"

#include <algorithm>

namespace gridq::sim {
namespace {

using Kind = EventConfig::Kind;
using Targets = std::vector<std::size_t> EventConfig::*;

std::optional<double> amount_in_force(const GridConfig& config, Kind kind, Targets targets,
                                      std::size_t target, Duration time) {
  const EventConfig* latest = nullptr;
  for (const EventConfig& event : config.events) {
    const bool applies = event.kind == kind && event.at <= time && time < event.until &&
                         std::ranges::binary_search(event.*targets, target);
    if (applies && (latest == nullptr || event.at >= latest->at)) {
      latest = &event;
    }
  }
  return latest != nullptr ? std::optional{latest->amount} : std::nullopt;
}

void update_agent(const AgentConfig& config, std::size_t agent, Kind kind,
                  std::optional<double> amount, Grid& grid) {
  if (kind == Kind::down) {
    grid.set_down(agent, Grid::Cause::event, amount.has_value());
  } else if (kind == Kind::speed) {
    grid.cpu(agent).account();
    grid.platform().set_speed(agent, amount ? Speed{*amount} : *config.speed);
  } else if (kind == Kind::fail) {
    grid.cpu(agent).set_failure_rate(amount.value_or(0));
  } else {
    grid.network().set_delay(agent, Duration{amount.value_or(0)});
  }
}

void update_targets(const GridConfig& config, const EventConfig& event, Duration time, Grid& grid) {
  grid.calendar().touch_engine();
  for (const std::size_t agent : event.agents) {
    update_agent(config.agents[agent], agent, event.kind,
                 amount_in_force(config, event.kind, &EventConfig::agents, agent, time), grid);
  }
  for (const std::size_t link : event.links) {
    const auto amount = amount_in_force(config, event.kind, &EventConfig::links, link, time);
    if (event.kind == Kind::down) {
      grid.network().set_link_on(link, !amount);
    } else {
      grid.platform().set_bandwidth(link,
                                    amount ? Bandwidth{*amount} : config.links[link].bandwidth);
    }
  }
}

}  // namespace

void schedule_events(const GridConfig& config, Grid& grid) {
  for (const EventConfig& event : config.events) {
    for (const Duration time : {event.at, event.until}) {
      if (time < forever) {
        grid.calendar().at(Time{} + time, [&, time] { update_targets(config, event, time, grid); });
      }
    }
  }
}

}  // namespace gridq::sim
