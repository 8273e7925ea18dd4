#include "sim/runtime/platform.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <simgrid/kernel/ProfileBuilder.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <simgrid/s4u/NetZone.hpp>

#include <csignal>
#include <fstream>

#include "sim/memory_file.hpp"
#include "sim/runtime/simgrid_names.hpp"

namespace gridq::sim {
namespace {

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
                                 "--log=root.fmt:%m%n",
                                 "--cfg=network/model:CM02",
                                 "--cfg=network/crosstraffic:0",
                                 "--cfg=network/TCP-gamma:0",
                                 "--cfg=maxmin/precision:1e-9",
                                 "--cfg=contexts/stack-size:128",
                                 "--cfg=contexts/guard-size:0"};
#ifdef __SANITIZE_ADDRESS__
  words.back() = "--cfg=contexts/factory:thread";  // ASan cannot follow SimGrid's own stacks.
#endif
  // SimGrid asks for zeroed stacks. Those that are mapped take memory only as far as they are used.
  ::mallopt(M_MMAP_THRESHOLD, 128 * 1024);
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

s4u::Engine& load_platform(const PlatformFile& file) {
  s4u::Engine& engine = start_engine();
  const MemoryFile copy;
  std::ofstream{copy.path()} << file.xml;
  engine.load_platform(copy.path());
  engine.seal_platform();
  return engine;
}

std::vector<s4u::Link*> links_named(const std::string& name) {
  std::vector<s4u::Link*> links;
  for (const char* const way : {"", "_UP", "_DOWN"}) {
    if (s4u::Link* const link = s4u::Link::by_name_or_null(name + way)) {
      links.push_back(link);
    }
  }
  return links;
}

Platform::Platform(const GridConfig& config, const PlatformFile* file)
    : engine_(file != nullptr ? load_platform(*file) : start_engine()),
      from_file_(file != nullptr) {
  from_file_ ? find_routes(config) : build(config);
}

void Platform::find_routes(const GridConfig& config) {
  for (const AgentConfig& agent : config.agents) {
    hosts_.push_back(s4u::Host::by_name(agent.host));
  }
  backstage_ = s4u::Host::by_name(std::string{backstage_host});
  const auto one_way = [&](std::size_t from, std::size_t to) {
    Route route{hosts_[from], hosts_[to]};
    double latency = 0;
    route.from->route_to(route.to, route.links, &latency);
    if (route.links.empty() && latency <= 0) {
      throw InputError(fmt::format(
          R"(there is no route from "{}" to "{}", the hosts of {} and {}; add one, or put a )"
          "router between them",
          route.from->get_name(), route.to->get_name(), config.agents[from].name,
          config.agents[to].name));
    }
    for (const s4u::Link* const link : route.links) {
      if (link->get_sharing_policy() == s4u::Link::SharingPolicy::WIFI) {
        throw InputError(fmt::format(
            R"(the link "{}" is WIFI, which gridq cannot simulate; make it a SHARED link)",
            link->get_name()));
      }
    }
    return route;
  };
  for (const LinkConfig& link : config.links) {
    routes_.push_back({one_way(link.ends[0], link.ends[1]), one_way(link.ends[1], link.ends[0])});
  }
}

void Platform::try_routes() const {
  add_actor(*backstage_, "trial", [this] {
    for (const auto& both_ways : routes_) {
      for (const Route& route : both_ways) {
        s4u::Comm::sendto(route.from, route.to, 1);
      }
    }
  });
  engine_.run();
}

void Platform::build(const GridConfig& config) {
  const std::vector<std::vector<double>> speeds = speeds_of_hosts(config);
  s4u::NetZone* const zone = make_root_zone();
  for (std::size_t i = 0; i < config.agents.size(); ++i) {
    const AgentConfig& agent = config.agents[i];
    hosts_.push_back(add_host(*zone, agent.name, speeds[i])
                         ->set_core_count(static_cast<int>(agent.cores.value_or(1)))
                         ->seal());
  }
  backstage_ = add_host(*zone, std::string{backstage_host}, {1})->seal();
  for (const LinkConfig& link : config.links) {
    const auto one_way = [&](std::size_t from, std::size_t to) {
      const std::string name =
          fmt::format("{}>{}", config.agents[from].name, config.agents[to].name);
      s4u::Link* const own = add_link(*zone, name, finite(link.bandwidth));
      return Route{hosts_[from], hosts_[to], {own->set_latency(link.latency.value())->seal()}};
    };
    routes_.push_back({one_way(link.ends[0], link.ends[1]), one_way(link.ends[1], link.ends[0])});
  }
  zone->seal();
}

void Platform::set_running(std::size_t agent, bool running) {
  std::size_t& agents = agents_running_[hosts_[agent]];
  agents = running ? agents + 1 : agents - 1;
  if (host(agent).is_on() != (agents > 0)) {
    running ? host(agent).turn_on() : host(agent).turn_off();
  }
}

void Platform::set_speed(std::size_t agent, Speed speed) {
  s4u::Host& changed = host(agent);
  if (from_file_) {
    scales_[agent].by_event = speed.value() / changed.get_speed();
    apply_scale(agent);
    return;
  }
  for (unsigned long state = 0; state < changed.get_pstate_count(); ++state) {
    if (changed.get_pstate_speed(state) == speed.value()) {
      changed.set_pstate(state);
      return;
    }
  }
}

void Platform::set_availability(std::size_t agent, double share) {
  scales_[agent].by_profile = share;
  apply_scale(agent);
}

/// A loaded host takes no new states, but it takes a profile of one step. At 0 SimGrid would abort.
void Platform::apply_scale(std::size_t agent) {
  const auto [by_event, by_profile] = scales_[agent];
  const double scale = std::max(by_event * by_profile, 1e-12);
  host(agent).set_speed_profile(simgrid::kernel::profile::ProfileBuilder::from_string(
      std::to_string(++scalings_), fmt::format("{} {}", s4u::Engine::get_clock(), scale), -1));
}

void Platform::set_bandwidth(std::size_t link, Bandwidth bandwidth) const {
  for (const Route& one_way : routes_[link]) {
    one_way.links.front()->set_bandwidth(finite(bandwidth));
  }
}

}  // namespace gridq::sim
