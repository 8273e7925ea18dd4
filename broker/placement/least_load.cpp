#include "broker/placement/least_load.hpp"

#include <cmath>
#include <numeric>

#include "broker/placement/cheapest.hpp"
#include "history/classify/encoding.hpp"

namespace gridq {
namespace {

/// A node reports only while it has jobs, so a busy one must in the end be tried again.
constexpr Duration report_fade{60};

double share_of_memory(Bytes size, const ResourceView& resource) {
  return resource.capacity.memory > Bytes{} ? size / resource.capacity.memory : 0;
}

}  // namespace

/// A name that has never run is taken to use what it asks for.
LeastLoad::Demand LeastLoad::demand_of(const JobView& job) const {
  const auto found = demands_.find(job.terms.name);
  return found != demands_.end()
             ? found->second
             : Demand{static_cast<double>(job.needs().cpus), job.needs().memory};
}

void LeastLoad::note_demand(const std::string& name, const Usage& usage) {
  // Those still in use are measured again by their next result.
  constexpr std::size_t most_names = 4096;
  if (usage.wall <= Duration{}) {
    return;
  }
  if (demands_.size() >= most_names) {
    demands_.clear();
  }
  const Demand latest{usage.cpu / usage.wall, usage.mean_memory};
  Demand& demand = demands_.try_emplace(name, latest).first->second;
  demand = {(demand.cpu + latest.cpu) / 2, demand.memory / 2 + latest.memory / 2};
}

LeastLoad::NodeView& LeastLoad::view_of(const ResourceView& resource) {
  nodes_.resize(std::max(nodes_.size(), resource.index + 1));
  return nodes_[resource.index];
}

/// Waiting jobs count too. Use alone stops at 100%, and is reported too late for a burst of jobs.
MachineLoad LeastLoad::own_load(const ResourceView& resource) {
  return {std::accumulate(resource.threads.begin(), resource.threads.end(), 0.0) /
              resource.capacity.cores,
          share_of_memory(view_of(resource).own_memory, resource)};
}

double LeastLoad::load_for(const Demand& demand, const ResourceView& resource, Time now) {
  const NodeView& node = view_of(resource);
  const MachineLoad own = own_load(resource);
  const double freshness = std::exp((node.reported - now) / report_fade);
  const double cpu = own.cpu + freshness * std::max(node.outside.cpu,
                                                    node.others_threads / resource.capacity.cores);
  const double memory = own.memory + freshness * node.outside.memory;
  const double memory_demand = share_of_memory(demand.memory, resource);
  const double weights = demand.cpu + memory_demand;
  return weights > 0 ? (demand.cpu * cpu + memory_demand * memory) / weights : cpu;
}

std::vector<NodeLoad> LeastLoad::loads(const JobView& job, Candidates candidates, Time now) {
  std::vector<NodeLoad> loads;
  if (candidates.size() <= classify::most_resources) {
    const Demand demand = demand_of(job);
    for (const ResourceView* resource : candidates) {
      loads.push_back({resource->name, load_for(demand, *resource, now)});
    }
  }
  return loads;
}

Candidates LeastLoad::with_room(const Applicant& task, Candidates candidates) {
  if (!late_binding_) {
    return candidates;
  }
  with_room_.clear();
  const std::size_t first = random_.below(candidates.size());
  for (std::size_t i = 0; i < candidates.size() && with_room_.size() < most_compared_by_cost; ++i) {
    const ResourceView* const resource = candidates[(first + i) % candidates.size()];
    if (task.room_at(*resource).starts()) {
      with_room_.push_back(resource);
    }
  }
  return with_room_;
}

Decision LeastLoad::place(const Applicant& task, Candidates candidates, Time now) {
  const Candidates free = with_room(task, candidates);
  if (free.empty()) {
    return Hold{.reason = Hold::Reason::no_room};
  }
  const JobView& job = task.job();
  const Demand demand = demand_of(job);
  const ResourceView& resource = cheapest(free, random_, [&](const ResourceView& candidate) {
    return std::pair{load_for(demand, candidate, now), busyness(candidate)};
  });
  return Choice{.resource = &resource, .loads = loads(job, candidates, now)};
}

void LeastLoad::on_placed(const Placed& attempt) {
  const Bytes memory = memory_of_[attempt.ticket] = demand_of(*attempt.job).memory;
  view_of(*attempt.resource).own_memory += memory;
}

void LeastLoad::on_load(const ResourceView& resource, const MachineLoad& load, Time now) {
  const MachineLoad own = own_load(resource);
  NodeView& node = view_of(resource);
  node.outside = {std::clamp(load.cpu - own.cpu, 0.0, 1.0),
                  std::clamp(load.memory - own.memory, 0.0, 1.0)};
  node.reported = now;
}

void LeastLoad::on_ended(const Placed& attempt, const Result* result, Time /*now*/) {
  NodeView& node = view_of(*attempt.resource);
  node.own_memory -= memory_of_.extract(attempt.ticket).mapped();
  if (result == nullptr) {
    return;
  }
  node.others_threads = 0;
  for (const ClassReport& report : result->classes) {
    node.others_threads += report.others;
  }
  if (result->ending.succeeded()) {
    note_demand(attempt.job->terms.name, result->usage);
  }
}

void LeastLoad::recall(const HistoryRecord& record) {
  if (record.state == TaskState::completed) {
    note_demand(record.name, record.usage);
  }
}

}  // namespace gridq
