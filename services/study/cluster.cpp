#include "services/study/cluster.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gridq::services {

Cluster::Totals& Cluster::Totals::operator+=(const Totals& other) {
  return *this = {demand + other.demand, unmet + other.unmet, unavoidable + other.unavoidable,
                  moves + other.moves};
}

Cluster::Cluster(const std::vector<Use>& nodes, const Rescheduling& settings,
                 std::vector<ServiceSpec> specs, std::uint64_t seed)
    : interval_(settings.interval), services_(*this, *this, *this, Random{seed, "services"}) {
  for (const Use& node : nodes) {
    const Capacity capacity{static_cast<std::uint32_t>(node.cpu),
                            Bytes{static_cast<std::uint64_t>(node.memory)}};
    hosts_.push_back({{hosts_.size(), fmt::format("node-{}", hosts_.size() + 1), capacity}, true});
    nodes_.push_back({node});
    most_cores_ = std::max(most_cores_, node.cpu);
  }
  services_.apply({std::move(specs), true, settings});
}

void Cluster::set_load(const std::string& service, std::uint32_t replica, const Load& load) {
  sources_[{service, replica}].load = load;
}

void Cluster::at(Time when, std::function<void()> action) {
  events_.emplace(std::max(when, now_), std::move(action));
}

void Cluster::pass_time(Duration span) {
  const Time end = now_ + span;
  while (!events_.empty() && events_.begin()->first <= end) {
    const auto event = events_.extract(events_.begin());
    now_ = event.key();
    event.mapped()();
  }
  now_ = end;
}

void Cluster::run(std::size_t readings) {
  for (std::size_t i = 0; i < readings; ++i) {
    pass_time(interval_ / 2);
    serve();
    pass_time(interval_ / 2);
  }
}

void Cluster::serve() {
  Use all;
  double too_large = 0;
  for (auto& [replica, source] : sources_) {
    source.demand = source.load ? source.load->next() : Use{};
    all = all + source.demand;
    too_large += std::max(source.demand.cpu - most_cores_, 0.0);
    totals_.unmet += source.runs.empty() ? source.demand.cpu : 0;
  }
  Use pooled;
  for (Node& node : nodes_) {
    Use demand;
    double wanted = 0;
    for (const auto& [run, source] : node.runs) {
      demand = demand + source->demand;
      wanted += run == source->runs.front() ? source->demand.cpu : 0;
    }
    node.share_served = demand.cpu > 0 ? 1 - shortage(demand, node.capacity) / demand.cpu : 1;
    totals_.unmet += wanted * (1 - node.share_served);
    pooled = pooled + node.capacity;
  }
  totals_.demand += all.cpu;
  totals_.unavoidable += std::max(shortage(all, pooled), too_large);
}

JobId Cluster::start(const ServiceSpec& spec, const ReplicaOf& replica, const ReplicaHost& host) {
  node_of_.push_back(host.index);
  const JobId run{node_of_.size()};
  Source& source = sources_[{spec.name, replica.number}];
  source.runs.push_back(run);
  nodes_[host.index].runs.emplace_back(run, &source);
  totals_.moves += replica.moved ? 1 : 0;
  at(now_, [this, run] { services_.on_started(run); });
  return run;
}

void Cluster::stop(JobId run) {
  auto& runs = nodes_[node_of_[static_cast<std::size_t>(run) - 1]].runs;
  const auto found = std::ranges::find(runs, run, &std::pair<JobId, Source*>::first);
  std::erase(found->second->runs, run);
  runs.erase(found);
}

void Cluster::poll(std::size_t host, std::span<const JobId> /*suspended*/) {
  to_report_.push_back(host);
  report_.ring_soon();
}

void Cluster::report() {
  Readings readings;
  for (const std::size_t host : std::exchange(to_report_, {})) {
    const Node& node = nodes_[host];
    readings.replicas.clear();
    for (const auto& [run, source] : node.runs) {
      const auto [cpu, memory] = source->demand;
      readings.replicas.push_back(
          {run, cpu * node.share_served, cpu, Bytes{static_cast<std::uint64_t>(memory)}});
    }
    services_.on_readings(readings);
  }
}

ServiceSpec simulated_service(std::size_t index, std::uint32_t replicas, const Use& each) {
  const std::string name = fmt::format("s{}", index + 1);
  const Needs needs{.cpus = static_cast<std::uint32_t>(std::ceil(each.cpu)),
                    .memory = Bytes{static_cast<std::uint64_t>(each.memory)},
                    .millicores = static_cast<std::uint32_t>(std::ceil(each.cpu * 1000))};
  return {name, replicas, {.arguments = {name}}, {needs}, {{name, 1}}, Duration{60}};
}

}  // namespace gridq::services
