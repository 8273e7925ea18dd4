#include "planner/packing/layout.hpp"

#include <algorithm>

#include "base/errors.hpp"

namespace gridq::packing {

Instance::Instance(const Problem& problem)
    : problem_(problem),
      affinity_(problem.apps),
      largest_(largest_capacity(problem)),
      total_(dimensions()) {
  for (const Amount capacity : largest_) {
    GRIDQ_CHECK(capacity >= 0 && capacity <= largest_amount);
    per_unit_.push_back(1 / static_cast<double>(std::max<Amount>(capacity, 1)));
  }
  for (const App& app : problem.apps) {
    GRIDQ_CHECK(app.demand.size() == dimensions());
    for (std::size_t dimension = 0; dimension < dimensions(); ++dimension) {
      const Amount amount = app.demand[dimension];
      GRIDQ_CHECK(amount >= 0);
      demands_.push_back(amount);
      total_[dimension] += app.replicas * sizes_.emplace_back(share(amount, dimension));
    }
  }
}

void Instance::add_shares(std::vector<double>& sums, std::span<const Amount> amounts,
                          double factor) const {
  for (std::size_t dimension = 0; dimension < amounts.size(); ++dimension) {
    sums[dimension] += factor * share(amounts[dimension], dimension);
  }
}

double Instance::volume(std::span<const Amount> amounts) const {
  double sum = 0;
  for (std::size_t dimension = 0; dimension < dimensions(); ++dimension) {
    sum += share(amounts[dimension], dimension);
  }
  return sum;
}

Layout::Layout(const Instance& instance) : instance_(&instance) {
  while (size() < instance.problem().nodes.size()) {
    add_node();
  }
}

Count Layout::room(std::size_t node, AppIndex app) const {
  const Count by_capacity = times_within(instance_->demand(app), free(node));
  return by_capacity == 0 ? 0 : std::min(by_capacity, instance_->affinity().room(held_[node], app));
}

std::size_t Layout::add_node() {
  const Amounts& capacity = capacity_of(instance_->problem(), size());
  GRIDQ_CHECK(capacity.size() == instance_->dimensions());
  free_.insert(free_.end(), capacity.begin(), capacity.end());
  held_.emplace_back();
  return size() - 1;
}

void Layout::add(std::size_t node, AppIndex app, Count replicas) {
  const auto group = std::ranges::find(held_[node], app, &Group::app);
  if (group != held_[node].end()) {
    group->replicas += replicas;
  } else if (replicas > 0) {
    held_[node].push_back({app, replicas});
  }
  take(node, app, replicas);
}

void Layout::remove(std::size_t node, AppIndex app, Count replicas) {
  const auto group = std::ranges::find(held_[node], app, &Group::app);
  GRIDQ_CHECK(group != held_[node].end() && group->replicas >= replicas);
  group->replicas -= replicas;
  if (group->replicas == 0) {
    held_[node].erase(group);
  }
  take(node, app, -Amount{replicas});
}

void Layout::assign(std::size_t node, const Contents& contents) {
  for (const Group& group : held_[node]) {
    take(node, group.app, -Amount{group.replicas});
  }
  held_[node] = contents;
  for (const Group& group : contents) {
    take(node, group.app, group.replicas);
  }
}

void Layout::take(std::size_t node, AppIndex app, Amount replicas) {
  const std::span<const Amount> demand = instance_->demand(app);
  for (std::size_t dimension = 0; dimension < demand.size(); ++dimension) {
    free_[node * demand.size() + dimension] -= replicas * demand[dimension];
  }
}

Placement Layout::placement() const {
  Placement placement;
  std::vector<Count> placed(instance_->apps());
  for (std::size_t node = 0; node < size(); ++node) {
    if (node < instance_->problem().nodes.size() || !held_[node].empty()) {
      std::ranges::sort(placement.nodes.emplace_back(held_[node]), {}, &Group::app);
    }
    for (const Group& group : held_[node]) {
      placed[group.app] += group.replicas;
    }
  }
  for (AppIndex app = 0; app < placed.size(); ++app) {
    if (placed[app] < instance_->replicas(app)) {
      placement.unplaced.push_back({app, instance_->replicas(app) - placed[app]});
    }
  }
  return placement;
}

}  // namespace gridq::packing
