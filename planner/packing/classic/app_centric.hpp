// Heuristics that take the applications in turn, and choose nodes for each one's replicas.
#pragma once

#include "planner/packing/budget.hpp"
#include "planner/packing/classic/progress.hpp"

namespace gridq::packing {

/// Makes one number of a replica's demand or of a node's room.
struct Measure {
  enum class Form { sum, max };

  Form form = Form::sum;
  Weight weight = Weight::unit;
  Basis for_apps = Basis::all;
  Basis for_nodes = Basis::room;
  /// An application's size counts all its replicas.
  bool whole_app = false;
};

struct AppCentric {
  enum class Order { given, largest_first, most_limits_first, fewest_nodes_first };
  enum class Fit { first, best, worst };

  Order order = Order::given;
  Fit fit = Fit::first;
  Measure measure;

  /// Opens a node only when no open one admits the replica.
  Placement operator()(const Instance& instance, std::size_t bound, Budget& budget) const;
};

/// Worst Fit Decreasing on nodes that are all open from the start, which spreads each
/// application's replicas. It searches for their number, between the bound and First Fit's.
struct Spreading {
  enum class Search { bisect, stepwise };

  Search search = Search::bisect;
  Measure measure;

  Placement operator()(const Instance& instance, std::size_t bound, Budget& budget) const;
};

}  // namespace gridq::packing
