#include "planner/packing/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <map>
#include <numeric>
#include <tuple>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "planner/packing/fill.hpp"
#include "planner/packing/repair.hpp"
#include "planner/packing/verify.hpp"

namespace gridq::packing {
namespace {

using Nodes = std::vector<std::size_t>;

template <class Key>
void sort_by(Nodes& nodes, Key key) {
  std::vector<std::pair<decltype(key(0)), std::size_t>> keyed;
  keyed.reserve(nodes.size());
  for (const std::size_t node : nodes) {
    keyed.emplace_back(key(node), node);
  }
  std::ranges::sort(keyed);
  std::ranges::transform(keyed, nodes.begin(), [](const auto& pair) { return pair.second; });
}

/// The running replicas, less those beyond an application's count. These stop on the nodes that
/// hold the fewest, which are the nearest to being free.
std::vector<Contents> homes_of(const Problem& problem) {
  Nodes fullest_first(problem.nodes.size());
  std::iota(fullest_first.begin(), fullest_first.end(), 0);
  sort_by(fullest_first, [&](std::size_t node) {
    return -static_cast<double>(replicas_in(problem.nodes[node].running));
  });
  std::vector<Contents> homes(problem.nodes.size());
  std::vector<Count> housed(problem.apps.size());
  for (const std::size_t node : fullest_first) {
    for (const auto [app, replicas] : problem.nodes[node].running) {
      if (const Count kept = std::min(replicas, problem.apps[app].replicas - housed[app]);
          kept > 0) {
        homes[node].push_back({app, kept});
        housed[app] += kept;
      }
    }
  }
  return homes;
}

/// The nodes in use, and then the idle ones: each time the one that covers the most of the demand
/// not yet covered, so that the first few make up the right mix of resources.
Nodes in_order_of_need(const Instance& instance, Nodes order, const Nodes& idle_largest_first) {
  constexpr std::size_t most_kinds_compared = 500;
  const Problem& problem = instance.problem();
  std::vector<double> lacking = instance.total();
  const auto cover = [&](std::size_t node) {
    instance.add_shares(lacking, capacity_of(problem, node), -1);
  };
  std::ranges::for_each(order, cover);

  std::list<std::list<std::size_t>> kinds;
  std::map<Amounts, std::list<std::size_t>*> kind_with;
  for (const std::size_t node : idle_largest_first) {
    std::list<std::size_t>*& kind = kind_with[capacity_of(problem, node)];
    kind = kind != nullptr ? kind : &kinds.emplace_back();
    kind->push_back(node);
  }
  while (!kinds.empty()) {
    auto best = kinds.begin();
    if (const double most = std::ranges::max(lacking); most > 0) {
      const auto help = [&](const std::list<std::size_t>& kind) {
        double sum = 0;
        for (std::size_t dimension = 0; dimension < lacking.size(); ++dimension) {
          sum += price_of(std::max(0.0, lacking[dimension]) / most) *
                 instance.share(capacity_of(problem, kind.front())[dimension], dimension);
        }
        return sum;
      };
      const auto compared =
          static_cast<std::ptrdiff_t>(std::min(kinds.size(), most_kinds_compared));
      best = std::ranges::max_element(best, std::next(best, compared), {}, help);
    }
    cover(order.emplace_back(best->front()));
    best->pop_front();
    if (best->empty()) {
      kinds.erase(best);
    }
  }
  return order;
}

class Search {
 public:
  Search(const Instance& instance, std::vector<Contents> homes, Random& random, Budget& budget)
      : instance_(instance),
        problem_(instance.problem()),
        random_(random),
        budget_(budget),
        homes_(std::move(homes)),
        layout_(instance) {
    const double most_wanted = std::ranges::max(instance.total());
    for (const double wanted : instance.total()) {
      prices_.push_back(most_wanted > 0 ? price_of(wanted / most_wanted) : 1);
    }
  }

  Placement run(std::size_t bound) {
    Filler filler{layout_, keep_running(), random_, budget_};
    const Contents left_over = filler.fill(usable_nodes());
    Repair repair{layout_, homes_, random_, budget_};
    if (squeeze_in(left_over, repair)) {
      empty_nodes(bound, repair);
    }
    return layout_.placement();
  }

 private:
  /// Returns how many replicas of each application still need a node.
  std::vector<Count> keep_running() {
    std::vector<Count> waiting;
    waiting.reserve(problem_.apps.size());
    for (const App& app : problem_.apps) {
      waiting.push_back(app.replicas);
    }
    std::size_t evicted = 0;
    std::string culprit;
    for (std::size_t node = 0; node < homes_.size(); ++node) {
      // If some must go, it takes fewer of the large ones.
      std::ranges::stable_sort(homes_[node], {}, [&](const Group& group) {
        return instance_.volume(instance_.demand(group.app));
      });
      for (const auto [app, replicas] : homes_[node]) {
        const Count kept = std::min(replicas, layout_.room(node, app));
        layout_.add(node, app, kept);
        waiting[app] -= kept;
        if (kept < replicas && evicted == 0) {
          culprit = fmt::format(R"("{}" on node "{}")", printable(problem_.apps[app].name),
                                printable(problem_.nodes[node].name));
        }
        evicted += replicas - kept;
      }
    }
    if (evicted > problem_.most_moves) {
      throw InputError(fmt::format(
          "the running replicas break a capacity or a limit, starting with {}; allow {} {}",
          culprit, evicted, evicted == 1 ? "move" : "moves"));
    }
    return waiting;
  }

  Nodes usable_nodes() const { return in_order_of_need(instance_, nodes_in_use(), idle_nodes()); }

  /// Makes room for replicas by shifting others. Returns whether all found some.
  bool squeeze_in(const Contents& left_over, Repair& repair) {
    constexpr std::uint64_t patience = 5000;
    const Nodes all = usable_nodes();
    bool all_placed = true;
    for (auto [app, replicas] : left_over) {
      while (replicas > 0 && repair.reach({.open = all, .newcomer = app, .patience = patience})) {
        --replicas;
      }
      all_placed = all_placed && replicas == 0;
    }
    return all_placed;
  }

  void empty_nodes(std::size_t bound, Repair& repair) {
    failures_.resize(layout_.size());
    while (!budget_.exhausted()) {
      const Nodes in_use = nodes_in_use();
      if (in_use.size() <= bound) {
        return;
      }
      const std::optional<Repair::Goal> goal = next_goal(in_use, repair);
      if (!goal) {
        return;
      }
      if (!repair.reach(*goal)) {
        ++failures_[goal->closing.front()];
      }
    }
  }

  /// Empties the easiest node of those tried least. One that the others cannot absorb may still
  /// give way, along with a second, to the largest idle node.
  std::optional<Repair::Goal> next_goal(const Nodes& in_use, const Repair& repair) {
    constexpr std::size_t work_of_sorting = 100;
    budget_.spend(work_of_sorting * layout_.size());
    Nodes victims = in_use;
    std::erase_if(victims, [&](std::size_t node) {
      return repair.moves_to_empty(node) > repair.moves_left();
    });
    sort_by(victims, [&](std::size_t node) {
      return std::tuple{failures_[node], repair.moves_to_empty(node),
                        size_of(node) - room_on(node)};
    });
    const Nodes idle = idle_nodes();
    for (std::size_t i = 0; i < victims.size() && !budget_.exhausted(); ++i) {
      const std::size_t victim = victims[i];
      const std::size_t second = victims[(i + 1) % victims.size()];
      Repair::Goal alone{.open = in_use, .closing = {victim}, .patience = patience_for(victim)};
      std::erase(alone.open, victim);
      const bool can_go_alone = within_reach(alone, repair);
      if (!idle.empty() && second != victim && (!can_go_alone || failures_[victim] % 2 == 1)) {
        Repair::Goal pair = alone;
        pair.closing.push_back(second);
        std::erase(pair.open, second);
        pair.open.insert(pair.open.begin(), idle.front());
        if (within_reach(pair, repair)) {
          return pair;
        }
      }
      if (can_go_alone) {
        return alone;
      }
    }
    return std::nullopt;
  }

  /// New nodes are all alike, so starting over with another gains nothing. Among given nodes much
  /// depends on the choice, so each gets a short turn before any gets a longer one.
  std::uint64_t patience_for(std::size_t victim) const {
    constexpr std::uint64_t first_turn = 200;
    constexpr unsigned most_doublings = 40;
    return first_turn << (problem_.nodes.empty() ? most_doublings
                                                 : std::min(2 * failures_[victim], most_doublings));
  }

  /// Whether the moves and the open nodes' total capacity allow it.
  bool within_reach(const Repair::Goal& goal, const Repair& repair) {
    budget_.spend(goal.open.size() * instance_.dimensions());
    std::size_t moves = 0;
    for (const std::size_t node : goal.closing) {
      moves += repair.moves_to_empty(node);
    }
    bool enough = moves <= repair.moves_left();
    for (std::size_t dimension = 0; enough && dimension < instance_.dimensions(); ++dimension) {
      double capacity = 0;
      for (const std::size_t node : goal.open) {
        capacity += instance_.share(capacity_of(problem_, node)[dimension], dimension);
      }
      constexpr double rounding = 1 + 1e-9;
      enough = capacity * rounding >= instance_.total()[dimension];
    }
    return enough;
  }

  double weigh(std::span<const Amount> amounts) const {
    double sum = 0;
    for (std::size_t dimension = 0; dimension < amounts.size(); ++dimension) {
      sum += prices_[dimension] * instance_.share(amounts[dimension], dimension);
    }
    return sum;
  }
  double size_of(std::size_t node) const { return weigh(capacity_of(problem_, node)); }
  double room_on(std::size_t node) const { return weigh(layout_.free(node)); }

  /// Roomiest first.
  Nodes nodes_where(bool empty, std::size_t end) const {
    Nodes nodes;
    for (std::size_t node = 0; node < end; ++node) {
      if (layout_.held(node).empty() == empty) {
        nodes.push_back(node);
      }
    }
    sort_by(nodes, [&](std::size_t node) { return -room_on(node); });
    return nodes;
  }
  Nodes nodes_in_use() const { return nodes_where(/*empty=*/false, layout_.size()); }
  Nodes idle_nodes() const { return nodes_where(/*empty=*/true, problem_.nodes.size()); }

  const Instance& instance_;
  const Problem& problem_;
  Random& random_;
  Budget& budget_;
  std::vector<Contents> homes_;
  Layout layout_;
  std::vector<double> prices_;
  /// For each node, the attempts to empty it.
  std::vector<unsigned> failures_;
};

}  // namespace

Placement search(const Instance& instance, std::size_t bound, Random& random, Budget& budget) {
  const Problem& problem = instance.problem();
  const auto cost = [](const Placement& placement) {
    return std::pair{replicas_in(placement.unplaced), nodes_used(placement)};
  };
  Placement kept = Search{instance, homes_of(problem), random, budget}.run(bound);
  std::size_t running = 0;
  for (const Node& node : problem.nodes) {
    running += replicas_in(node.running);
  }
  const bool most_may_move = running > 0 && problem.most_moves > running / 2;
  if (!most_may_move || budget.timed_out() ||
      (kept.unplaced.empty() && nodes_used(kept) <= bound)) {
    return kept;
  }
  // Starting afresh can get further than emptying node after node.
  Placement fresh = Search{instance, {}, random, budget}.run(bound);
  const bool allowed = moves_in(changes(problem, fresh)) <= problem.most_moves;
  // It must not make room by leaving out what runs.
  return allowed && fresh.unplaced.empty() && cost(fresh) < cost(kept) ? fresh : kept;
}

}  // namespace gridq::packing
