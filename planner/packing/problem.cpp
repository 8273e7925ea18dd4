#include "planner/packing/problem.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace gridq::packing {

std::size_t replicas_in(const Contents& contents) {
  std::size_t total = 0;
  for (const Group& group : contents) {
    total += group.replicas;
  }
  return total;
}

std::size_t replicas_in(const Problem& problem) {
  std::size_t total = 0;
  for (const App& app : problem.apps) {
    total += app.replicas;
  }
  return total;
}

std::size_t nodes_used(const Placement& placement) {
  const auto used = [](const Contents& contents) { return !contents.empty(); };
  return static_cast<std::size_t>(std::ranges::count_if(placement.nodes, used));
}

Count times_within(std::span<const Amount> demand, std::span<const Amount> room) {
  Amount times = no_limit;
  for (std::size_t dimension = 0; dimension < demand.size(); ++dimension) {
    if (demand[dimension] > 0) {
      times = std::clamp<Amount>(room[dimension] / demand[dimension], 0, times);
    }
  }
  return static_cast<Count>(times);
}

Count most_per_node(const Problem& problem, AppIndex app, std::span<const Amount> capacity) {
  Count most = times_within(problem.apps[app].demand, capacity);
  for (const Limit& limit : problem.apps[app].limits) {
    if (limit.other == app) {
      most = std::min(most, limit.most);
    }
  }
  return most;
}

const Amounts& capacity_of(const Problem& problem, std::size_t node) {
  return node < problem.nodes.size() ? problem.nodes[node].capacity : problem.new_node;
}

Amounts largest_capacity(const Problem& problem) {
  Amounts largest = problem.new_node;
  if (largest.empty() && !problem.nodes.empty()) {
    largest = problem.nodes.front().capacity;
  }
  if (largest.empty() && !problem.apps.empty()) {
    largest.resize(problem.apps.front().demand.size());
  }
  for (const Node& node : problem.nodes) {
    GRIDQ_CHECK(node.capacity.size() == largest.size());
    for (std::size_t dimension = 0; dimension < largest.size(); ++dimension) {
      largest[dimension] = std::max(largest[dimension], node.capacity[dimension]);
    }
  }
  return largest;
}

std::vector<AppIndex> misfits(const Problem& problem) {
  std::vector<AppIndex> found;
  for (AppIndex app = 0; app < problem.apps.size(); ++app) {
    const auto holds = [&](const Amounts& capacity) {
      return !capacity.empty() && most_per_node(problem, app, capacity) > 0;
    };
    if (problem.apps[app].replicas > 0 && !holds(problem.new_node) &&
        std::ranges::none_of(problem.nodes, holds, &Node::capacity)) {
      found.push_back(app);
    }
  }
  return found;
}

}  // namespace gridq::packing
