#include "sim/runtime/grid.hpp"

#include <simgrid/s4u/Host.hpp>

#include "router/router.hpp"

namespace gridq::sim {
namespace {

Capacity capacity_of(const AgentConfig& agent) {
  constexpr Bytes ample{1'000'000'000'000'000};
  return {.cores = agent.cores.value_or(1),
          .memory = agent.memory.value_or(ample),
          .gpus = agent.gpus,
          .tags = agent.tags};
}

std::set<Needs> sizes_in_reach(std::size_t broker, const GridConfig& config) {
  const std::vector<bool> reached = config.reached_from({broker});
  std::set<Needs> sizes;
  for (std::size_t i = 0; i < config.agents.size(); ++i) {
    if (reached[i] && config.agents[i].role == Role::resource) {
      const Capacity capacity = capacity_of(config.agents[i]);
      sizes.insert({capacity.cores, capacity.memory, capacity.gpus});
    }
  }
  return sizes;
}

}  // namespace

Grid::Grid(const GridConfig& config, const Policies& policies, std::uint64_t seed,
           const LearnedStates& learned)
    : config_(config),
      policies_(policies),
      seed_(seed),
      platform_(config),
      calendar_(platform_.engine()),
      network_(calendar_, config, platform_),
      workers_(platform_.backstage()),
      tally_(config.classes),
      hosts_(config.agents.size()) {
  for (std::size_t i = 0; i < hosts_.size(); ++i) {
    if (config.agents[i].role == Role::broker) {
      hosts_[i].ledger = std::make_unique<Ledger>(network_.station(i), tally_);
      hosts_[i].sizes = sizes_in_reach(i, config);
    } else if (config.agents[i].role == Role::resource) {
      hosts_[i].cpu = std::make_unique<Cpu>(platform_.host(i), calendar_, workers_);
    }
    if (const auto state = learned.find(config.agents[i].name); state != learned.end()) {
      hosts_[i].learned = state->second;
    }
    start_agent(i);
  }
}

void Grid::start_agent(std::size_t index) {
  Host& host = hosts_[index];
  const AgentConfig& config = config_.agents[index];
  Station& station = network_.station(index);
  Surroundings surroundings{config_.settings_of(config), policies_.sharings, station, station};
  surroundings.settings.seed = seed_;
  surroundings.settings.incarnation = ++host.incarnation;

  if (host.ledger) {
    // Every simulated failure shows as a link going down, so probing busy resources finds nothing.
    auto broker = std::make_unique<Broker>(
        surroundings, Broker::Parts{policies_.placements, *host.ledger, *host.ledger, false});
    host.ledger->attach(broker.get());
    host.agent = std::move(broker);
  } else if (host.cpu) {
    auto resource = std::make_unique<Resource>(surroundings, capacity_of(config), *host.cpu);
    host.cpu->attach(*resource);
    host.agent = std::move(resource);
  } else {
    host.agent = std::make_unique<Router>(surroundings);
  }
  if (!host.learned.empty()) {
    host.agent->load_learned(host.learned);
  }
  network_.attach(index, *host.agent);
}

void Grid::set_host_on(std::size_t agent, bool on) {
  Host& host = hosts_[agent];
  if (on == (host.agent != nullptr)) {
    return;
  }
  if (on) {
    platform_.host(agent).turn_on();
    start_agent(agent);
    return;
  }
  network_.detach(agent);
  if (host.cpu) {
    host.cpu->crash();
  }
  if (host.ledger) {
    count_quarantines(host);
    host.ledger->attach(nullptr);
  }
  host.learned = host.agent->save_learned();
  host.agent.reset();
  platform_.host(agent).turn_off();
}

void Grid::submit(std::size_t broker, const WorkloadConfig& workload, const Arrival& arrival) {
  const auto holds_it = [&](const Needs& size) {
    return arrival.needs.fit({size.cpus, size.memory, size.gpus});
  };
  if (std::ranges::none_of(hosts_[broker].sizes, holds_it)) {
    tally_.count_rejected(arrival.job_class);
  } else {
    hosts_[broker].ledger->submit(workload, arrival);
  }
}

void Grid::count_quarantines(const Host& host) {
  const auto* broker = dynamic_cast<const Broker*>(host.agent.get());
  if (broker == nullptr) {
    return;
  }
  for (const Member& member : broker->roster().members()) {
    if (member.times_aside > 0) {
      auto& [times, reason] = quarantines_[member.name];
      times += member.times_aside;
      reason = member.aside_reason;
    }
  }
}

LearnedStates Grid::learned() const {
  LearnedStates states;
  for (std::size_t i = 0; i < hosts_.size(); ++i) {
    const Host& host = hosts_[i];
    states[config_.agents[i].name] = host.agent ? host.agent->save_learned() : host.learned;
  }
  return states;
}

RunResult Grid::run() {
  calendar_.run([this] { return !workers_.all_idle(); });
  for (const Host& host : hosts_) {
    if (host.ledger) {
      count_quarantines(host);
      host.ledger->fail_open_jobs();
    }
  }
  RunResult result = tally_.result();
  const Duration span =
      std::max(tally_.last_outcome() - Time{}, config_.duration.value_or(Duration{}));
  for (std::size_t i = 0; i < hosts_.size(); ++i) {
    if (Cpu* const cpu = hosts_[i].cpu.get()) {
      const AgentConfig& resource = config_.agents[i];
      const Duration offered = span * capacity_of(resource).cores;
      cpu->account();
      result.resources.push_back(
          {.name = resource.name,
           .jobs = tally_.jobs_at(resource.name),
           .utilization = span > Duration{} ? cpu->busy_core_time() / offered : 0,
           .work = cpu->work_done(),
           .set_aside = quarantines_[resource.name].first,
           .set_aside_reason = quarantines_[resource.name].second});
    }
  }
  return result;
}

}  // namespace gridq::sim
