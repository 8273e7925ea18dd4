// The second half of the default algorithm: forces replicas onto nodes, then repairs the damage.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "base/random.hpp"
#include "planner/packing/budget.hpp"
#include "planner/packing/layout.hpp"
#include "planner/packing/overload.hpp"

namespace gridq::packing {

/// A node that is over its capacity or its limits moves or swaps a replica whenever that lowers
/// the total cost. When nothing does, its weight rises until the trouble is better off elsewhere.
class Repair {
 public:
  struct Goal {
    /// The nodes that may hold replicas, roomiest first.
    std::vector<std::size_t> open;
    /// The nodes to empty.
    std::vector<std::size_t> closing;
    /// A replica to add.
    std::optional<AppIndex> newcomer;
    /// How many steps to try for.
    std::uint64_t patience = 0;
  };

  /// `homes` holds, for each given node, the replicas that cost a move to take from it.
  Repair(Layout& layout, const std::vector<Contents>& homes, Random& random, Budget& budget);

  /// On failure, the layout is as it was.
  bool reach(const Goal& goal);

  /// How many more moves emptying a node would take.
  std::size_t moves_to_empty(std::size_t node) const;
  std::size_t moves_left() const;

 private:
  /// `out` goes from the troubled node to `partner`, and `in` comes back.
  struct Swap {
    std::size_t partner = 0;
    AppIndex out = 0;
    AppIndex in = 0;
    float change = 0;
  };

  struct Trouble {
    float cost = 0;
    int strain = 0;
    float strain_weight = 1;
  };

  bool force_in(AppIndex app, const Goal& goal);
  void step(const Goal& goal);
  void choose_partners(const Goal& goal, std::size_t most);
  void consider(std::size_t node, std::size_t partner, AppIndex out, float relief, Swap& best);
  int strain_after(std::size_t node, AppIndex leaving, AppIndex arriving) const;
  float strain_change(std::size_t node, AppIndex leaving, AppIndex arriving) const;
  int move_change(std::size_t node, AppIndex leaving, AppIndex arriving) const;
  void exchange(std::size_t node, AppIndex leaving, AppIndex arriving);
  void refresh(std::size_t node);
  void fade_weights(float share);

  Layout& layout_;
  const Affinity& affinity_;
  const std::vector<Contents>& homes_;
  Random& random_;
  Budget& budget_;
  Overload overload_;

  std::vector<Trouble> trouble_;
  std::vector<std::size_t> troubled_;
  std::vector<std::size_t> partners_;
  std::int64_t moves_left_ = 0;
  std::uint64_t raises_ = 0;
  /// What the nodes that the present attempt has changed held before it.
  std::map<std::size_t, Contents> before_;
};

}  // namespace gridq::packing
