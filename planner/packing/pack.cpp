#include "planner/packing/pack.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "planner/packing/bound.hpp"
#include "planner/packing/classic/catalogue.hpp"
#include "planner/packing/search.hpp"

namespace gridq::packing {
namespace {

constexpr std::string_view default_name = "default";

/// A tiny problem is settled at once. A huge one gets work in proportion to its size.
std::uint64_t work_for(const Problem& problem, double effort) {
  constexpr double usual = 5e8;
  constexpr double most = 1e18;
  const auto replicas = static_cast<double>(replicas_in(problem));
  const double work =
      std::max(std::min(2500 * replicas * replicas * replicas, usual), 2000 * replicas);
  return static_cast<std::uint64_t>(std::min(effort * work, most));
}

Placement run_classic(const std::string& name, const Instance& instance, std::size_t bound,
                      Budget& budget) {
  if (!instance.problem().nodes.empty() || instance.problem().new_node.empty()) {
    throw InputError(fmt::format(
        "{} only packs new, equal nodes; use the default algorithm for given ones", name));
  }
  const std::vector<Heuristic> heuristics = classic_heuristics();
  return std::ranges::find(heuristics, name, &Heuristic::name)->run(instance, bound, budget);
}

}  // namespace

std::vector<Algorithm> algorithms() {
  std::vector<Algorithm> all{
      {std::string{default_name}, "Fills node after node, then empties nodes by local search"}};
  for (Heuristic& heuristic : classic_heuristics()) {
    all.push_back({std::move(heuristic.name), std::move(heuristic.summary)});
  }
  return all;
}

Algorithm algorithm_named(std::string_view name) {
  std::vector<std::string> names;
  std::string wanted{name};
  std::ranges::transform(wanted, wanted.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  for (const Algorithm& algorithm : algorithms()) {
    // Where the measure is left out, it is the average.
    if (algorithm.name == wanted || algorithm.name == wanted + "-avg") {
      return algorithm;
    }
    names.push_back(algorithm.name);
  }
  throw InputError(
      fmt::format(R"(unknown algorithm "{}"; {})", printable(name), suggest(name, names)));
}

Plan pack(const Problem& problem, const Options& options) {
  const std::string name = options.algorithm == default_name
                               ? options.algorithm
                               : algorithm_named(options.algorithm).name;
  const Instance instance{problem};
  Budget budget{work_for(problem, options.effort), options.time_is_up};
  Random random{options.seed, "pack"};

  Plan plan{.lower_bound = lower_bound(instance)};
  if (replicas_in(problem) == 0) {
    plan.placement.nodes.resize(problem.nodes.size());
  } else if (name == default_name) {
    plan.placement = search(instance, plan.lower_bound, random, budget);
  } else {
    plan.placement = run_classic(name, instance, plan.lower_bound, budget);
  }
  if (const std::optional<std::string> broken = violation(problem, plan.placement)) {
    fail_check(("a valid placement, but " + *broken).c_str(), __FILE__, __LINE__);
  }
  plan.nodes = nodes_used(plan.placement);
  plan.changes = changes(problem, plan.placement);
  plan.timed_out = budget.timed_out();
  return plan;
}

}  // namespace gridq::packing
