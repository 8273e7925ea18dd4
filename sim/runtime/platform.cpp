#include "sim/runtime/platform.hpp"

#include <fmt/core.h>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <simgrid/s4u/NetZone.hpp>

#include <csignal>

namespace gridq::sim {
namespace {

namespace s4u = simgrid::s4u;

double finite(Bandwidth bandwidth) { return std::min(bandwidth.value(), 1e15); }

/// SimGrid changes a host's speed by switching among states that are declared beforehand.
std::vector<std::vector<double>> speeds_of_hosts(const GridConfig& config) {
  std::vector<std::vector<double>> speeds;
  speeds.reserve(config.agents.size());
  for (const AgentConfig& agent : config.agents) {
    speeds.push_back({agent.speed.value_or(Speed{1}).value()});
  }
  for (const EventConfig& event : config.events) {
    if (event.kind == EventConfig::Kind::speed) {
      for (const std::size_t agent : event.agents) {
        speeds[agent].push_back(event.amount);
      }
    }
  }
  return speeds;
}

}  // namespace

s4u::Engine& start_engine() {
  std::vector<std::string> words{"gridq-sim",
                                 "--log=root.thres:critical",
                                 "--cfg=network/model:CM02",
                                 "--cfg=network/crosstraffic:0",
                                 "--cfg=network/TCP-gamma:0",
                                 "--cfg=maxmin/precision:1e-9",
                                 "--cfg=contexts/stack-size:128",
                                 "--cfg=contexts/guard-size:0"};
#ifdef __SANITIZE_ADDRESS__
  words.back() = "--cfg=contexts/factory:thread";  // ASan cannot follow SimGrid's own stacks.
#endif
  std::vector<char*> argv;
  argv.reserve(words.size() + 1);
  for (std::string& word : words) {
    argv.push_back(word.data());
  }
  int argc = static_cast<int>(argv.size());
  argv.push_back(nullptr);
  // Destroying an engine with work in flight crashes, so it is left to the end of the process.
  static auto* const engine = new s4u::Engine{&argc, argv.data()};
  std::signal(SIGINT, SIG_DFL);
  return *engine;
}

Platform::Platform(const GridConfig& config) : engine_(start_engine()) {
  s4u::NetZone* const zone = s4u::create_star_zone("grid");
  const std::vector<std::vector<double>> speeds = speeds_of_hosts(config);
  for (std::size_t i = 0; i < config.agents.size(); ++i) {
    const AgentConfig& agent = config.agents[i];
    hosts_.push_back(zone->create_host(agent.name, speeds[i])
                         ->set_core_count(static_cast<int>(agent.cores.value_or(1)))
                         ->seal());
  }
  backstage_ = zone->create_host("(backstage)", 1)->seal();
  for (const LinkConfig& link : config.links) {
    const auto one_way = [&](std::size_t from, std::size_t to) {
      const std::string name =
          fmt::format("{}>{}", config.agents[from].name, config.agents[to].name);
      return zone->create_link(name, finite(link.bandwidth))
          ->set_latency(link.latency.value())
          ->seal();
    };
    links_.push_back({one_way(link.ends[0], link.ends[1]), one_way(link.ends[1], link.ends[0])});
  }
  zone->seal();
}

void Platform::set_speed(std::size_t agent, Speed speed) const {
  s4u::Host& changed = host(agent);
  for (unsigned long state = 0; state < changed.get_pstate_count(); ++state) {
    if (changed.get_pstate_speed(state) == speed.value()) {
      changed.set_pstate(state);
      return;
    }
  }
}

void Platform::set_bandwidth(std::size_t link, Bandwidth bandwidth) const {
  for (s4u::Link* const one_way : links_[link]) {
    one_way->set_bandwidth(finite(bandwidth));
  }
}

}  // namespace gridq::sim
