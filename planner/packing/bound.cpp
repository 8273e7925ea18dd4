#include "planner/packing/bound.hpp"

#include <algorithm>
#include <functional>

namespace gridq::packing {
namespace {

/// Amounts times replicas pass 64 bits.
using Total = __int128;

std::size_t divide_up(Total total, Total each) {
  return each == 0 ? 0 : static_cast<std::size_t>((total + each - 1) / each);
}

std::size_t nodes_to_cover(const Problem& problem, std::size_t dimension) {
  Total demand = 0;
  for (const App& app : problem.apps) {
    demand += Total{app.demand[dimension]} * app.replicas;
  }
  const Amount each_new = problem.new_node.empty() ? 0 : problem.new_node[dimension];
  Amounts larger;
  for (const Node& node : problem.nodes) {
    if (node.capacity[dimension] > each_new) {
      larger.push_back(node.capacity[dimension]);
    }
  }
  std::ranges::sort(larger, std::greater{});
  std::size_t nodes = 0;
  while (demand > 0 && nodes < larger.size()) {
    demand -= larger[nodes++];
  }
  return nodes + divide_up(std::max<Total>(demand, 0), each_new);
}

/// Fekete and Schepers' rounding: a size between i/(k+1) and (i+1)/(k+1) of a node may count as
/// i/k, and no node's sum will pass 1. With k = 1 it counts the replicas larger than half a node.
std::size_t rounded_bound(const Instance& instance, std::size_t dimension, Amount k) {
  const Amount capacity = instance.largest()[dimension];
  if (capacity == 0) {
    return 0;
  }
  Total parts = 0;  // Of k(k+1) to a node.
  for (AppIndex app = 0; app < instance.apps(); ++app) {
    const Amount scaled = std::min(instance.demand(app)[dimension], capacity) * (k + 1);
    parts +=
        Total{scaled / capacity} * (scaled % capacity == 0 ? k : k + 1) * instance.replicas(app);
  }
  return divide_up(parts, Total{k} * (k + 1));
}

bool never_together(const Instance& instance, AppIndex one, AppIndex other) {
  for (std::size_t dimension = 0; dimension < instance.dimensions(); ++dimension) {
    if (instance.demand(one)[dimension] >
        instance.largest()[dimension] - instance.demand(other)[dimension]) {
      return true;
    }
  }
  return instance.affinity().limit(one, other) == 0 || instance.affinity().limit(other, one) == 0;
}

/// Applications of which no two can share a node need the sum of the nodes that each needs alone.
/// Such sets are grown greedily, from a few starts.
std::size_t exclusion_bound(const Instance& instance) {
  constexpr std::size_t most_candidates = 1000;
  constexpr std::size_t most_starts = 20;
  struct Candidate {
    AppIndex app;
    std::size_t nodes;
    double difficulty;
  };
  std::vector<Candidate> candidates;
  for (AppIndex app = 0; app < instance.apps(); ++app) {
    const Count most = std::min(times_within(instance.demand(app), instance.largest()),
                                instance.affinity().limit(app, app));
    candidates.push_back(
        {app, divide_up(instance.replicas(app), most),
         instance.volume(instance.demand(app)) + instance.affinity().exclusion(app)});
  }
  std::ranges::stable_sort(candidates, std::greater{}, [](const Candidate& candidate) {
    return std::pair{candidate.nodes, candidate.difficulty};
  });
  candidates.resize(std::min(candidates.size(), most_candidates));

  std::size_t best = 0;
  for (std::size_t start = 0; start < std::min(candidates.size(), most_starts); ++start) {
    std::vector<AppIndex> members{candidates[start].app};
    std::size_t nodes = candidates[start].nodes;
    for (const Candidate& next : candidates) {
      if (std::ranges::all_of(members, [&](AppIndex member) {
            return member != next.app && never_together(instance, member, next.app);
          })) {
        members.push_back(next.app);
        nodes += next.nodes;
      }
    }
    best = std::max(best, nodes);
  }
  return best;
}

/// The nodes in use that the moves cannot empty, even helped by the replicas that are to stop.
std::size_t occupancy_bound(const Problem& problem) {
  std::vector<std::size_t> running(problem.apps.size());
  std::vector<std::size_t> populations;
  for (const Node& node : problem.nodes) {
    populations.push_back(replicas_in(node.running));
    for (const Group& group : node.running) {
      running[group.app] += group.replicas;
    }
  }
  Total departures = problem.most_moves;
  for (AppIndex app = 0; app < running.size(); ++app) {
    departures += running[app] - std::min<std::size_t>(running[app], problem.apps[app].replicas);
  }
  std::ranges::sort(populations);
  std::size_t occupied = 0;
  for (const std::size_t population : populations) {
    departures -= population;
    occupied += departures < 0 ? 1 : 0;
  }
  return occupied;
}

}  // namespace

std::size_t volume_bound(const Problem& problem) {
  const std::size_t dimensions = largest_capacity(problem).size();
  std::size_t bound = 0;
  for (std::size_t dimension = 0; dimension < dimensions; ++dimension) {
    bound = std::max(bound, nodes_to_cover(problem, dimension));
  }
  return bound;
}

std::size_t lower_bound(const Instance& instance) {
  constexpr Amount finest_rounding = 8;
  std::size_t bound = std::max({volume_bound(instance.problem()), exclusion_bound(instance),
                                occupancy_bound(instance.problem())});
  for (std::size_t dimension = 0; dimension < instance.dimensions(); ++dimension) {
    for (Amount k = 1; k <= finest_rounding; ++k) {
      bound = std::max(bound, rounded_bound(instance, dimension, k));
    }
  }
  return bound;
}

}  // namespace gridq::packing
