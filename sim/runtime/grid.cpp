#include "sim/runtime/grid.hpp"

#include <simgrid/s4u/Host.hpp>

#include <algorithm>

#include "router/router.hpp"
#include "sim/runtime/share_watch.hpp"

namespace gridq::sim {
namespace {

Capacity capacity_of(const AgentConfig& agent) {
  constexpr Bytes ample{1'000'000'000'000'000};
  return {.cores = agent.cores.value_or(1),
          .memory = agent.memory.value_or(ample),
          .gpus = agent.gpus,
          .tags = agent.tags,
          .cache = agent.cache,
          .price = agent.price};
}

Reach reach_of(std::size_t broker, const GridConfig& config, Platform& platform) {
  const std::vector<bool> reached = config.reached_from({broker});
  Reach reach;
  for (std::size_t i = 0; i < config.agents.size(); ++i) {
    if (const AgentConfig& agent = config.agents[i]; reached[i] && agent.role == Role::resource) {
      reach.add(agent.is_worker ? agent.group : agent.name, capacity_of(agent),
                Speed{platform.host(i).get_speed()});
    }
  }
  return reach;
}

bool goes_down(std::size_t agent, const GridConfig& config) {
  return std::ranges::any_of(config.events, [&](const EventConfig& event) {
    return event.kind == EventConfig::Kind::down && std::ranges::binary_search(event.agents, agent);
  });
}

}  // namespace

Grid::Grid(const Scenario& scenario, const Policies& policies, std::uint64_t seed,
           Observer& observer)
    : config_(scenario.config),
      policies_(policies),
      seed_(seed),
      observer_(observer),
      platform_(config_, scenario.platform),
      calendar_(platform_.engine()),
      workers_(platform_.backstage()),
      network_(calendar_, workers_, config_, platform_),
      sharings_(watched(policies.sharings, calendar_, observer)),
      tally_(config_),
      hosts_(config_.agents.size()) {
  const Cpu::Events events{
      .on_start = [this](
                      AgentId broker,
                      Ticket ticket) { hosts_[positions_.at(broker)].journal->note_start(ticket); },
      .on_checkpoint =
          [this](AgentId broker, Ticket ticket, double share_left) {
            hosts_[positions_.at(broker)].journal->note_checkpoint(ticket, share_left);
          }};
  for (std::size_t i = 0; i < hosts_.size(); ++i) {
    const AgentConfig& agent = config_.agents[i];
    positions_[agent_id(agent.name)] = i;
    if (agent.role == Role::broker) {
      hosts_[i].journal = std::make_unique<MemoryJournal>(
          network_.ports(i),
          [this, i](const JobOutcome& job, const std::string& at) { conclude(job, i, at); },
          observer_.on_history ? &history_ : nullptr, goes_down(i, config_));
      hosts_[i].reach = reach_of(i, config_, platform_);
      hosts_[i].supply = std::make_unique<SimulatedSupply>(
          config_, calendar_, seed_, std::bind_front(&Grid::turn_worker, this));
    } else if (agent.role == Role::resource) {
      hosts_[i].cpu = std::make_unique<Cpu>(platform_.host(i), agent, config_.workloads, calendar_,
                                            workers_, events);
    }
    if (const auto state = scenario.learned.find(agent.name); state != scenario.learned.end()) {
      hosts_[i].learned = state->second;
    }
    if (agent.is_worker) {
      hosts_[i].outages.insert(Cause::pool);
    } else {
      start_agent(i);
    }
  }
}

void Grid::start_agent(std::size_t index) {
  Host& host = hosts_[index];
  const AgentConfig& config = config_.agents[index];
  platform_.set_running(index, true);
  AgentPorts& ports = network_.ports(index);
  AgentContext context{config_.settings_of(config), sharings_, ports, ports};
  context.settings.seed = seed_;
  context.settings.incarnation = ++host.incarnation;
  context.settings.leaves = host.leaves;

  if (host.journal) {
    // Every simulated failure shows as a link going down, so probing busy resources finds nothing.
    auto broker = std::make_unique<Broker>(
        context, Broker::Parts{policies_.placements, *host.journal, *host.journal, false,
                               host.journal->wants_history() ? host.journal.get() : nullptr, false,
                               host.supply.get()});
    host.supply->attach(&broker->pools());
    if (is_winding_down_) {
      broker->pools().wind_down();
    }
    host.journal->attach(broker.get());
    host.agent = std::move(broker);
  } else if (host.cpu) {
    auto resource = std::make_unique<Resource>(context, capacity_of(config), *host.cpu);
    host.cpu->attach(*resource);
    host.agent = std::move(resource);
  } else {
    host.agent = std::make_unique<Router>(context);
  }
  if (!host.learned.empty()) {
    host.agent->load_learned(host.learned);
  }
  network_.attach(index, *host.agent);
}

void Grid::set_down(std::size_t agent, Cause cause, bool down) {
  Host& host = hosts_[agent];
  if (down) {
    host.outages.insert(cause);
  } else {
    host.outages.erase(cause);
  }
  if (host.outages.empty() != (host.agent != nullptr)) {
    host.agent ? stop_agent(agent) : start_agent(agent);
  }
}

void Grid::stop_agent(std::size_t index) {
  Host& host = hosts_[index];
  network_.detach(index);
  if (host.cpu) {
    host.cpu->crash();
  }
  if (host.journal) {
    take_counts(host);
    host.journal->attach(nullptr);
    host.supply->attach(nullptr);
  }
  host.learned = host.agent->save_learned();
  host.agent.reset();
  platform_.set_running(index, false);
}

void Grid::turn_worker(const std::string& name, std::optional<Time> leaves) {
  const std::size_t index = positions_.at(agent_id(name));
  hosts_[index].leaves = leaves.value_or(never);
  hosts_[index].learned.clear();
  calendar_.touch_engine();
  set_down(index, Cause::pool, !leaves);
}

void Grid::wind_down() {
  is_winding_down_ = true;
  for (const Host& host : hosts_) {
    if (auto* const broker = dynamic_cast<Broker*>(host.agent.get())) {
      broker->pools().wind_down();
    }
  }
}

void Grid::add_costs(RunResult& result) {
  for (const PoolConfig& pool : config_.pools) {
    result.pools[pool.settings.name] = {};
  }
  for (std::size_t i = 0; i < hosts_.size(); ++i) {
    if (hosts_[i].supply) {
      hosts_[i].supply->add_results(result.pools);
    } else if (hosts_[i].cpu && !config_.agents[i].is_worker) {
      result.cost += cost_of(hosts_[i].cpu->busy_core_time(), config_.agents[i].price);
    }
  }
  for (const auto& [name, pool] : result.pools) {
    result.cost += pool.cost;
  }
}

JobId Grid::submit(std::size_t broker, const WorkloadConfig& workload, const Arrival& arrival) {
  const Host& host = hosts_[broker];
  const JobTerms& terms = arrival.terms;
  const bool is_allowed = config_.people.settings_of(terms.user).allows(terms.requirements.needs);
  return host.journal->submit(workload, arrival,
                              is_allowed ? host.reach.best_speed(workload, arrival) : std::nullopt);
}

void Grid::conclude(JobOutcome job, std::size_t broker, const std::string& resource) {
  job.broker = broker;
  if (!resource.empty()) {
    job.resource = positions_.at(agent_id(resource));
    const auto* const agent = dynamic_cast<const Resource*>(hosts_[*job.resource].agent.get());
    job.price = agent != nullptr ? agent->price() : 0;
  }
  tally_.count(job);
  observer_.on_job(job);
}

bool Grid::has_open_jobs() const {
  // Brokers stand first.
  for (std::size_t i = 0; i < hosts_.size() && hosts_[i].journal; ++i) {
    if (hosts_[i].journal->has_open_jobs()) {
      return true;
    }
  }
  return false;
}

bool Grid::worked_since(Time time) const {
  const auto is_busy = [](const Host& host) { return host.cpu && host.cpu->busy(); };
  return tally_.last_outcome() > time || std::ranges::any_of(hosts_, is_busy);
}

void Grid::take_counts(const Host& host) {
  const auto* broker = dynamic_cast<const Broker*>(host.agent.get());
  if (broker == nullptr) {
    return;
  }
  if (const Forecaster* const forecaster = broker->forecaster()) {
    forecasts_.add(forecaster->score());
  }
  for (const ResourceState& member : broker->roster().resources()) {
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
    if (host.journal) {
      take_counts(host);
      host.journal->fail_open_jobs();
    }
  }
  RunResult result = tally_.result();
  if (forecasts_.judged > 0) {
    result.forecast = {
        forecasts_.judged,
        static_cast<double>(forecasts_.held) / static_cast<double>(forecasts_.judged),
        forecasts_.median_error()};
  }
  const Duration span =
      std::max(tally_.last_outcome() - Time{}, config_.duration.value_or(Duration{}));
  for (std::size_t i = 0; i < hosts_.size(); ++i) {
    if (Cpu* const cpu = hosts_[i].cpu.get()) {
      const AgentConfig& resource = config_.agents[i];
      const Duration offered = span * capacity_of(resource).cores;
      cpu->account();
      result.resources.push_back(
          {.name = resource.name,
           .jobs = tally_.jobs_at(i),
           .utilization = span > Duration{} ? cpu->busy_core_time() / offered : 0,
           .work = cpu->work_done(),
           .set_aside = quarantines_[resource.name].first,
           .set_aside_reason = quarantines_[resource.name].second,
           .host = resource.host});
    }
  }
  add_costs(result);
  return result;
}

}  // namespace gridq::sim
