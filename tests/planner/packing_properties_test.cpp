// The planner against an exhaustive search, on problems small enough for one.
#include <algorithm>

#include "base/random.hpp"
#include "planner/packing/affinity.hpp"
#include "planner/packing/pack.hpp"
#include "tests/support/properties.hpp"

namespace gridq::packing {
namespace {

using testing::between;
using testing::holds;

Amounts some_amounts(std::size_t dimensions, Amount least, Amount most) {
  Amounts amounts(dimensions);
  std::ranges::generate(amounts, [&] { return between(least, most); });
  return amounts;
}

Problem tiny_problem(Count most_replicas) {
  Problem problem{.new_node = some_amounts(between<std::size_t>(1, 3), 8, 14)};
  const auto apps = between<AppIndex>(1, 5);
  for (AppIndex app = 0; app < apps; ++app) {
    App& added =
        problem.apps.emplace_back(App{std::to_string(app), between<Count>(0, most_replicas),
                                      some_amounts(problem.new_node.size(), 0, 8)});
    for (int limits = between(0, 2); limits > 0; --limits) {
      const auto other = between<AppIndex>(0, apps - 1);
      added.limits.push_back({other, between<Count>(other == app ? 1 : 0, 2)});
    }
  }
  return problem;
}

/// Tries every way to place the replicas. It shares no code with the planner.
class Exhaustive {
 public:
  explicit Exhaustive(const Problem& problem) : problem_(problem) {
    for (AppIndex app = 0; app < problem.apps.size(); ++app) {
      replicas_.insert(replicas_.end(), problem.apps[app].replicas, app);
    }
    nodes_.assign(problem.nodes.size(), Counts(problem.apps.size()));
    place(0);
  }

  /// Nothing if the replicas cannot all be placed.
  std::optional<std::size_t> fewest_nodes() const { return fewest_; }

  bool allows(const Placement& placement) const {
    for (std::size_t node = 0; node < placement.nodes.size(); ++node) {
      Counts held(problem_.apps.size());
      for (const auto [app, replicas] : placement.nodes[node]) {
        held[app] += replicas;
      }
      if (!allows(node, held)) {
        return false;
      }
    }
    return true;
  }

 private:
  using Counts = std::vector<Count>;

  bool allows(std::size_t node, const Counts& held) const {
    Amounts free = node < problem_.nodes.size() ? problem_.nodes[node].capacity : problem_.new_node;
    for (AppIndex app = 0; app < held.size(); ++app) {
      for (std::size_t dimension = 0; dimension < free.size(); ++dimension) {
        free[dimension] -= held[app] * problem_.apps[app].demand[dimension];
      }
      for (const Limit& limit : problem_.apps[app].limits) {
        if (held[app] > 0 && held[limit.other] > limit.most) {
          return false;
        }
      }
    }
    return std::ranges::min(free) >= 0;
  }

  std::size_t moves() const {
    std::size_t moves = 0;
    for (std::size_t node = 0; node < problem_.nodes.size(); ++node) {
      for (const auto [app, replicas] : problem_.nodes[node].running) {
        moves += replicas - std::min(replicas, nodes_[node][app]);
      }
    }
    return moves;
  }

  void place(std::size_t next) {
    const auto used = static_cast<std::size_t>(std::ranges::count_if(
        nodes_, [](const Counts& held) { return std::ranges::max(held) > 0; }));
    if (fewest_ && used >= *fewest_) {
      return;
    }
    if (next == replicas_.size()) {
      fewest_ = moves() <= problem_.most_moves ? used : fewest_;
      return;
    }
    const std::size_t open = nodes_.size();
    for (std::size_t node = 0; node < open + (problem_.new_node.empty() ? 0 : 1); ++node) {
      nodes_.resize(std::max(open, node + 1), Counts(problem_.apps.size()));
      ++nodes_[node][replicas_[next]];
      if (allows(node, nodes_[node])) {
        place(next + 1);
      }
      --nodes_[node][replicas_[next]];
    }
    nodes_.resize(open);
  }

  const Problem& problem_;
  std::vector<AppIndex> replicas_;
  std::vector<Counts> nodes_;
  std::optional<std::size_t> fewest_;
};

TEST(PackingProperties, TheDefaultFindsTheOptimumAndTheBoundNeverPassesIt) {
  holds(500, [] {
    const Problem problem = tiny_problem(2);
    const Exhaustive exhaustive{problem};
    const Plan plan = pack(problem, {.effort = 0.2});
    RC_ASSERT(plan.placement.unplaced.empty() && exhaustive.allows(plan.placement));
    RC_ASSERT(plan.nodes == *exhaustive.fewest_nodes());
    RC_ASSERT(plan.lower_bound <= *exhaustive.fewest_nodes());
  });
}

TEST(PackingProperties, EveryAlgorithmPlacesEverythingByTheRules) {
  const std::vector<Algorithm> all = algorithms();
  holds(static_cast<int>(all.size()), [&all, turn = std::make_shared<std::size_t>()] {
    const Problem problem = tiny_problem(2);
    const Plan plan = pack(problem, {.algorithm = all[(*turn)++ % all.size()].name});
    RC_ASSERT(plan.placement.unplaced.empty() && Exhaustive{problem}.allows(plan.placement));
  });
}

TEST(PackingProperties, OnGivenNodesThePlanObeysTheRulesAndTheBoundHolds) {
  holds(500, [] {
    Problem problem = tiny_problem(1);
    for (int nodes = between(1, 4); nodes > 0; --nodes) {
      problem.nodes.push_back({.capacity = some_amounts(problem.new_node.size(), 4, 16)});
    }
    problem.new_node.resize(between(0, 1) == 0 ? 0 : problem.new_node.size());
    const Placement first = pack(problem).placement;
    for (std::size_t node = 0; node < problem.nodes.size(); ++node) {
      problem.nodes[node].running = first.nodes[node];
    }
    problem.apps[0].replicas += between<Count>(0, 2);
    problem.most_moves = between<std::size_t>(0, 3);

    const Exhaustive exhaustive{problem};
    const Plan plan = pack(problem);
    RC_ASSERT(exhaustive.allows(plan.placement) && moves_in(plan.changes) <= problem.most_moves);
    RC_ASSERT(plan.placement.unplaced.empty() == exhaustive.fewest_nodes().has_value());
    RC_ASSERT(plan.lower_bound <= exhaustive.fewest_nodes().value_or(plan.lower_bound));
  });
}

TEST(PackingProperties, TheIndexHoldsTheStrictestLimitOfEachPair) {
  holds(30, [] {
    Random random{*rc::gen::arbitrary<std::uint64_t>()};
    std::vector<App> apps(between<std::size_t>(1, 600));
    std::vector<Count> strictest(apps.size(), no_limit);
    for (int limits = between(0, 200); limits > 0; --limits) {
      const Limit limit{static_cast<AppIndex>(random.below(apps.size())),
                        static_cast<Count>(random.below(5))};
      apps.back().limits.push_back(limit);
      strictest[limit.other] = std::min(strictest[limit.other], limit.most);
    }
    const Affinity affinity{apps};
    for (AppIndex other = 0; other < apps.size(); ++other) {
      RC_ASSERT(affinity.limit(static_cast<AppIndex>(apps.size() - 1), other) == strictest[other]);
    }
  });
}

}  // namespace
}  // namespace gridq::packing
