// A placement in the making, which every algorithm works on.
#pragma once

#include <span>
#include <vector>

#include "planner/packing/affinity.hpp"
#include "planner/packing/problem.hpp"

namespace gridq::packing {

/// A problem, with what all algorithms derive from it. The problem must outlive it.
class Instance {
 public:
  explicit Instance(const Problem& problem);

  const Problem& problem() const { return problem_; }
  const Affinity& affinity() const { return affinity_; }
  AppIndex apps() const { return static_cast<AppIndex>(problem_.apps.size()); }
  std::size_t dimensions() const { return largest_.size(); }
  const Amounts& largest() const { return largest_; }
  Count replicas(AppIndex app) const { return problem_.apps[app].replicas; }

  std::span<const Amount> demand(AppIndex app) const {
    return {demands_.data() + app * dimensions(), dimensions()};
  }
  /// An amount as a share of the largest capacity, which makes dimensions comparable.
  double share(Amount amount, std::size_t dimension) const {
    return static_cast<double>(amount) * per_unit_[dimension];
  }
  /// A replica's demand, in shares.
  std::span<const double> size(AppIndex app) const {
    return {sizes_.data() + app * dimensions(), dimensions()};
  }
  /// Adds `factor` times the amounts, in shares, to `sums`.
  void add_shares(std::vector<double>& sums, std::span<const Amount> amounts, double factor) const;
  /// The sum of the shares.
  double volume(std::span<const Amount> amounts) const;
  /// The demand of all replicas, in shares.
  const std::vector<double>& total() const { return total_; }

 private:
  const Problem& problem_;
  Affinity affinity_;
  Amounts largest_;
  std::vector<double> per_unit_;
  Amounts demands_;
  std::vector<double> sizes_;
  std::vector<double> total_;
};

/// It counts what it is told to, even past a node's capacity or limits: callers ask first.
class Layout {
 public:
  /// Starts with the problem's nodes, all empty.
  explicit Layout(const Instance& instance);

  const Instance& instance() const { return *instance_; }
  std::size_t size() const { return held_.size(); }
  const Contents& held(std::size_t node) const { return held_[node]; }
  std::span<const Amount> free(std::size_t node) const {
    return {free_.data() + node * instance_->dimensions(), instance_->dimensions()};
  }

  bool admits(std::size_t node, AppIndex app) const {
    return fits(instance_->demand(app), free(node)) &&
           instance_->affinity().room(held_[node], app) > 0;
  }
  /// How many more replicas the node admits.
  Count room(std::size_t node, AppIndex app) const;

  std::size_t add_node();
  void add(std::size_t node, AppIndex app, Count replicas = 1);
  void remove(std::size_t node, AppIndex app, Count replicas = 1);
  void assign(std::size_t node, const Contents& contents);

  /// Without the new nodes that hold nothing, and with what is missing listed as unplaced.
  Placement placement() const;

 private:
  void take(std::size_t node, AppIndex app, Amount replicas);

  const Instance* instance_;
  std::vector<Contents> held_;
  Amounts free_;
};

}  // namespace gridq::packing
