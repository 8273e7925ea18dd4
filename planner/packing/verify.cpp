#include "planner/packing/verify.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gridq::packing {
namespace {

struct Home {
  std::size_t node;
  Count replicas;
};

/// For each application, where its replicas are.
using Homes = std::vector<std::vector<Home>>;

void note_surplus(Homes& homes, std::size_t node, const Contents& these, const Contents& those) {
  for (const Group& group : these) {
    if (const Count other = replicas_of(those, group.app); group.replicas > other) {
      homes[group.app].push_back({node, group.replicas - other});
    }
  }
}

std::optional<std::string> overload(const Problem& problem, const Contents& held,
                                    std::size_t node) {
  Amounts free = capacity_of(problem, node);
  if (free.empty()) {
    return fmt::format("node {} does not exist", node + 1);
  }
  for (const Group& group : held) {
    const Amounts& demand = problem.apps[group.app].demand;
    for (std::size_t dimension = 0; dimension < free.size(); ++dimension) {
      if (__int128{demand[dimension]} * group.replicas > free[dimension]) {
        return fmt::format("node {} is over capacity in dimension {}", node + 1, dimension + 1);
      }
      free[dimension] -= demand[dimension] * group.replicas;
    }
  }
  return std::nullopt;
}

std::optional<std::string> broken_limit(const Problem& problem, const Placement& placement,
                                        const Homes& homes) {
  std::vector<Count> allowed(problem.apps.size(), no_limit);
  for (AppIndex app = 0; app < problem.apps.size(); ++app) {
    const App& owner = problem.apps[app];
    if (owner.limits.empty()) {
      continue;
    }
    for (const Limit& limit : owner.limits) {
      allowed[limit.other] = std::min(allowed[limit.other], limit.most);
    }
    for (const Home& home : homes[app]) {
      for (const Group& group : placement.nodes[home.node]) {
        if (group.replicas > allowed[group.app]) {
          return fmt::format("node {} holds {} of {}, but {} allows {}", home.node + 1,
                             group.replicas, problem.apps[group.app].name, owner.name,
                             allowed[group.app]);
        }
      }
    }
    for (const Limit& limit : owner.limits) {
      allowed[limit.other] = no_limit;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Change> changes(const Problem& problem, const Placement& placement) {
  const Contents nothing;
  Homes left(problem.apps.size());
  Homes reached(problem.apps.size());
  for (std::size_t node = 0; node < placement.nodes.size(); ++node) {
    const Contents& before = node < problem.nodes.size() ? problem.nodes[node].running : nothing;
    note_surplus(left, node, before, placement.nodes[node]);
    note_surplus(reached, node, placement.nodes[node], before);
  }
  std::vector<Change> found;
  for (AppIndex app = 0; app < problem.apps.size(); ++app) {
    auto from = left[app].begin();
    for (Home& to : reached[app]) {
      while (to.replicas > 0 && from != left[app].end()) {
        const Count moved = std::min(from->replicas, to.replicas);
        found.push_back({app, moved, from->node, to.node});
        to.replicas -= moved;
        from->replicas -= moved;
        from += from->replicas == 0 ? 1 : 0;
      }
      if (to.replicas > 0) {
        found.push_back({app, to.replicas, std::nullopt, to.node});
      }
    }
    for (; from != left[app].end(); ++from) {
      found.push_back({app, from->replicas, from->node, std::nullopt});
    }
  }
  return found;
}

std::size_t moves_in(const std::vector<Change>& changes) {
  std::size_t moves = 0;
  for (const Change& change : changes) {
    moves += change.from && change.to ? change.replicas : 0;
  }
  return moves;
}

std::optional<std::string> violation(const Problem& problem, const Placement& placement) {
  if (placement.nodes.size() < problem.nodes.size()) {
    return "a given node is missing";
  }
  Homes homes(problem.apps.size());
  std::vector<std::size_t> counted(problem.apps.size());
  for (std::size_t node = 0; node < placement.nodes.size(); ++node) {
    if (auto found = overload(problem, placement.nodes[node], node)) {
      return found;
    }
    for (const Group& group : placement.nodes[node]) {
      std::vector<Home>& known = homes[group.app];
      if (group.replicas == 0 || (!known.empty() && known.back().node == node)) {
        return fmt::format("node {} has an empty or repeated group", node + 1);
      }
      known.push_back({node, group.replicas});
      counted[group.app] += group.replicas;
    }
  }
  for (const Group& group : placement.unplaced) {
    counted[group.app] += group.replicas;
  }
  for (AppIndex app = 0; app < problem.apps.size(); ++app) {
    if (counted[app] != problem.apps[app].replicas) {
      return fmt::format("{} has {} replicas, not {}", problem.apps[app].name, counted[app],
                         problem.apps[app].replicas);
    }
  }
  if (const std::size_t moves = moves_in(changes(problem, placement)); moves > problem.most_moves) {
    return fmt::format("{} replicas move, but {} may", moves, problem.most_moves);
  }
  return broken_limit(problem, placement, homes);
}

}  // namespace gridq::packing
