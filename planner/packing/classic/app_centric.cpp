#include "planner/packing/classic/app_centric.hpp"

#include <algorithm>
#include <functional>
#include <optional>

namespace gridq::packing {
namespace {

using Order = AppCentric::Order;
using Fit = AppCentric::Fit;
/// A node's measure and its number. The least comes first.
using Rank = std::pair<double, std::size_t>;

double measure_of(std::span<const double> shares, const std::vector<double>& weights,
                  Measure::Form form) {
  double result = 0;
  for (std::size_t dimension = 0; dimension < shares.size(); ++dimension) {
    const double term = weights[dimension] * shares[dimension];
    result = form == Measure::Form::sum ? result + term : std::max(result, term);
  }
  return result;
}

/// One run of the heuristic.
class Pass {
 public:
  Pass(const Instance& instance, const AppCentric& rule)
      : instance_(instance),
        rule_(rule),
        progress_(instance),
        queue_(progress_.waiting_apps()),
        open_to_(instance.apps()) {
    const std::vector<double> weights = app_weights();
    std::ranges::stable_sort(queue_, std::greater{},
                             [&](AppIndex app) { return priority(app, weights); });
  }

  Placement grow() {
    while (const std::optional<AppIndex> app = next_app()) {
      use_open_nodes(*app);
      while (progress_.waiting(*app) > 0) {
        const std::size_t node = progress_.open_node();
        progress_.place(node, *app);
        count_openings(node, 1);
      }
    }
    return progress_.layout().placement();
  }

  std::optional<Placement> spread_over(std::size_t nodes, Budget& budget) {
    while (progress_.layout().size() < nodes) {
      progress_.open_node();
    }
    while (const std::optional<AppIndex> app = next_app()) {
      use_open_nodes(*app);
      if (progress_.waiting(*app) > 0 || budget.poll()) {
        return std::nullopt;
      }
    }
    return progress_.layout().placement();
  }

 private:
  std::vector<double> app_weights() const {
    return progress_.weights({rule_.measure.weight, rule_.measure.for_apps});
  }

  double priority(AppIndex app, const std::vector<double>& weights) const {
    switch (rule_.order) {
      case Order::largest_first:
        return measure_of(instance_.size(app), weights, rule_.measure.form) *
               (rule_.measure.whole_app ? instance_.replicas(app) : 1);
      case Order::most_limits_first:
        return static_cast<double>(instance_.affinity().degree(app));
      case Order::fewest_nodes_first:
        return -open_to_[app];
      case Order::given:
        break;
    }
    return 0;
  }

  std::optional<AppIndex> next_app() {
    if (taken_ == queue_.size()) {
      return std::nullopt;
    }
    const auto next = queue_.begin() + static_cast<std::ptrdiff_t>(taken_++);
    if (rule_.order == Order::fewest_nodes_first ||
        (rule_.order == Order::largest_first && rule_.measure.for_apps != Basis::all)) {
      const std::vector<double> weights = app_weights();
      const auto first = std::ranges::max_element(
          next, queue_.end(), {}, [&](AppIndex app) { return priority(app, weights); });
      std::rotate(next, first, first + 1);
    }
    return *next;
  }

  Rank rank_of(std::size_t node, const std::vector<double>& weights) const {
    const double room = measure_of(progress_.room(node), weights, rule_.measure.form);
    return {rule_.fit == Fit::first ? 0 : (rule_.fit == Fit::best ? room : -room), node};
  }

  /// Makes a heap of the nodes with capacity for a replica. Returns the weights that rank them.
  std::vector<double> rank_nodes(AppIndex app) {
    std::vector<double> weights =
        progress_.weights({rule_.measure.weight, rule_.measure.for_nodes});
    heap_.clear();
    for (std::size_t node = 0; node < progress_.layout().size(); ++node) {
      if (fits(instance_.demand(app), progress_.layout().free(node))) {
        heap_.push_back(rank_of(node, weights));
      }
    }
    std::ranges::make_heap(heap_, std::greater{});
    return weights;
  }

  /// Takes nodes off the heap until one admits a waiting replica.
  std::optional<std::size_t> next_node(AppIndex app) {
    while (!heap_.empty() && progress_.waiting(app) > 0) {
      std::ranges::pop_heap(heap_, std::greater{});
      const std::size_t node = heap_.back().second;
      heap_.pop_back();
      if (progress_.layout().admits(node, app)) {
        return node;
      }
    }
    return std::nullopt;
  }

  /// Each replica goes to the node that ranks first. Only under Worst Fit can it cost that rank.
  void use_open_nodes(AppIndex app) {
    const std::vector<double> weights = rank_nodes(app);
    while (const std::optional<std::size_t> node = next_node(app)) {
      count_openings(*node, -1);
      progress_.place(*node, app, rule_.fit == Fit::worst ? 1 : no_limit);
      count_openings(*node, 1);
      heap_.push_back(rank_of(*node, weights));
      std::ranges::push_heap(heap_, std::greater{});
    }
  }

  void count_openings(std::size_t node, int change) {
    if (rule_.order == Order::fewest_nodes_first) {
      for (const AppIndex app : std::span{queue_}.subspan(taken_)) {
        open_to_[app] += progress_.layout().admits(node, app) ? change : 0;
      }
    }
  }

  const Instance& instance_;
  AppCentric rule_;
  Progress progress_;
  std::vector<AppIndex> queue_;
  std::size_t taken_ = 0;
  /// For each application in the queue, the open nodes that admit it.
  std::vector<int> open_to_;
  std::vector<Rank> heap_;
};

}  // namespace

Placement AppCentric::operator()(const Instance& instance, std::size_t /*bound*/,
                                 Budget& /*budget*/) const {
  return Pass{instance, *this}.grow();
}

Placement Spreading::operator()(const Instance& instance, std::size_t bound, Budget& budget) const {
  Placement best = AppCentric{}(instance, bound, budget);
  const std::size_t first_fit = nodes_used(best);
  const auto succeeds_with = [&](std::size_t nodes) {
    std::optional<Placement> found =
        Pass{instance, {Order::largest_first, Fit::worst, measure}}.spread_over(nodes, budget);
    if (found && nodes_used(*found) < nodes_used(best)) {
      best = std::move(*found);
    }
    return found.has_value();
  };
  if (search == Search::bisect) {
    // A failure does not rule out fewer nodes, so the search starts over for as long as it gains.
    for (std::size_t before = first_fit + 1; nodes_used(best) < before;) {
      before = nodes_used(best);
      for (std::size_t low = bound; low < nodes_used(best) && !budget.poll();) {
        const std::size_t middle = (low + nodes_used(best)) / 2;
        low = succeeds_with(middle) ? low : middle + 1;
      }
    }
    return best;
  }
  // Nor does a failure end the descent.
  const std::size_t step = std::max<std::size_t>(1, bound / 100);
  for (std::size_t nodes = first_fit; nodes > bound && !budget.poll();) {
    nodes -= std::min(step, nodes - bound);
    succeeds_with(nodes);
  }
  return best;
}

}  // namespace gridq::packing
