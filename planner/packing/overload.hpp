// What an overloaded node costs the local search. This is its inner loop.
#pragma once

#include <vector>

#include "planner/packing/layout.hpp"

namespace gridq::packing {

/// Each node's load beyond its capacity, weighted by dimension. The floats only guide the search:
/// whether a node is overloaded is decided by the layout's whole numbers.
class Overload {
 public:
  explicit Overload(const Layout& layout);

  /// Stands for no replica, so that a move is a swap with nothing.
  AppIndex nothing() const { return layout_.instance().apps(); }

  /// Rereads a node from the layout. Returns whether it is over capacity.
  bool refresh(std::size_t node);

  float cost(std::size_t node) const { return cost_after(node, nothing(), nothing()); }

  float cost_after(std::size_t node, AppIndex leaving, AppIndex arriving) const {
    const Lanes* const excess = &excess_[node * blocks_];
    const Lanes* const weight = &weights_[node * blocks_];
    const Lanes* const out = &sizes_[leaving * blocks_];
    const Lanes* const in = &sizes_[arriving * blocks_];
    Lanes sum{};
    for (std::size_t block = 0; block < blocks_; ++block) {
      const Lanes over = excess[block] - out[block] + in[block];
      sum += over > rounding ? (over + toll_) * weight[block] : Lanes{};
    }
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
  }

  /// The work of one `cost_after`.
  std::size_t work() const { return blocks_ + 2; }

  /// Makes the dimensions in which the node is over capacity dearer.
  void raise_weights(std::size_t node, float step);
  /// Keeps this share of what the node's weights have gained.
  void fade_weights(std::size_t node, float share);

 private:
  static constexpr std::size_t lanes = 4;
  using Lanes = float __attribute__((vector_size(lanes * sizeof(float))));
  static constexpr float rounding = 1e-6F;

  const Layout& layout_;
  std::size_t blocks_;
  /// What any overload costs, however slight.
  float toll_ = 0;
  std::vector<Lanes> sizes_;
  std::vector<Lanes> excess_;
  std::vector<Lanes> weights_;
};

}  // namespace gridq::packing
