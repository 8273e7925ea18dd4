// The first half of the default algorithm: fills one node at a time, as full as it can.
#pragma once

#include <vector>

#include "base/random.hpp"
#include "planner/packing/budget.hpp"
#include "planner/packing/layout.hpp"

namespace gridq::packing {

/// What a dimension is worth, given its demand as a share of the scarcest one's. It falls steeply,
/// since only those near the top can decide the number of nodes.
inline double price_of(double scarcity) {
  const double squared = scarcity * scarcity;
  return squared * squared * squared * squared;
}

/// A node starts with the hardest replica left. It is then completed at random several times,
/// each time steering toward the mix of resources that the waiting replicas ask for, and the
/// fullest completion is kept. What is left at the end is thus as easy to pack as the whole was.
class Filler {
 public:
  /// `waiting` counts each application's replicas that need a node. Once the budget's time is up,
  /// each node gets one completion only.
  Filler(Layout& layout, std::vector<Count> waiting, Random& random, Budget& budget);

  /// Fills these nodes in turn, and then new ones if the problem allows. Returns the replicas that
  /// are left, hardest first.
  Contents fill(const std::vector<std::size_t>& given);

 private:
  /// Stands for a waiting replica for as long as more than `ordinal` of its application wait.
  struct Ticket {
    AppIndex app;
    Count ordinal;
  };

  std::size_t foresee(std::span<const std::size_t> given);
  bool fill_node(std::size_t node);
  void aim(std::size_t node);
  bool seed(std::size_t node);
  void draw_candidates(std::size_t node, std::size_t draws);
  void complete(std::size_t node);
  double appeal(std::size_t node, AppIndex app) const;
  double worth(std::size_t node) const;
  bool good_enough(std::size_t node) const;
  void put(std::size_t node, AppIndex app);
  void take_back(std::size_t node);
  void commit();

  Layout& layout_;
  const Instance& instance_;
  Random& random_;
  Budget& budget_;

  std::vector<Count> waiting_;
  std::size_t replicas_waiting_ = 0;
  std::vector<double> demand_waiting_;
  /// The room on the nodes that are expected to take the waiting replicas. Only its mix matters.
  std::vector<double> supply_;
  std::vector<Ticket> tickets_;
  std::vector<double> hardness_;
  std::vector<AppIndex> hardest_last_;
  /// Those with a limit on their own replicas, by the nodes that they need.
  std::vector<AppIndex> widest_first_;

  /// For the node being filled: the room to leave in each dimension (none of the scarcest), and
  /// what wasting it costs.
  std::vector<double> target_;
  std::vector<double> price_;
  std::vector<AppIndex> candidates_;
  /// The replicas put on it since the last commit.
  std::vector<AppIndex> trial_;
};

}  // namespace gridq::packing
