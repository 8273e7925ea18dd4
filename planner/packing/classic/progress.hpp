// What the classic heuristics share: the placement so far, and weights for the dimensions.
#pragma once

#include <vector>

#include "planner/packing/layout.hpp"

namespace gridq::packing {

/// How a dimension's weight follows from its total T: 1, T, e^(εT/n), T/ΣT or 1/T.
enum class Weight { unit, average, exponential, surrogate, inverse };

/// What is totalled: all replicas, which gives static weights; those still waiting; or the room
/// left on the nodes.
enum class Basis { all, waiting, room };

struct Weighting {
  Weight weight = Weight::unit;
  Basis basis = Basis::all;
};

class Progress {
 public:
  explicit Progress(const Instance& instance);

  const Layout& layout() const { return layout_; }
  Count waiting(AppIndex app) const { return waiting_[app]; }
  /// The applications with replicas to place, in the order given.
  std::vector<AppIndex> waiting_apps() const;
  std::vector<double> weights(Weighting weighting) const;
  /// A node's free capacity, in shares.
  std::span<const double> room(std::size_t node) const {
    const std::size_t dimensions = room_.sums.size();
    return {rooms_.data() + node * dimensions, dimensions};
  }

  std::size_t open_node();
  /// Places as many replicas as the node admits, up to `most`.
  void place(std::size_t node, AppIndex app, Count most = no_limit);

 private:
  struct Totals {
    std::vector<double> sums;
    double count = 0;
  };

  void read_room(std::size_t node);

  Layout layout_;
  std::vector<Count> waiting_;
  std::vector<double> rooms_;
  Totals all_;
  Totals left_;
  Totals room_;
};

}  // namespace gridq::packing
