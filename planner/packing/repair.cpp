#include "planner/packing/repair.hpp"

#include <algorithm>
#include <limits>

namespace gridq::packing {
namespace {

/// A replica beyond a limit costs as much as this share of a node beyond its capacity.
constexpr float strain_cost = 0.2F;
/// Small, so that it only decides between equally good steps.
constexpr float move_cost = 1e-3F;
constexpr float least_gain = 1e-5F;
constexpr float weight_step = 1;
constexpr float weight_kept = 0.95F;
/// A step compares about this many pairs of replicas at most.
constexpr std::size_t pairs_per_step = 8000;
/// The work of looking up the limits between two applications.
constexpr std::size_t lookup_work = 6;

}  // namespace

Repair::Repair(Layout& layout, const std::vector<Contents>& homes, Random& random, Budget& budget)
    : layout_(layout),
      affinity_(layout.instance().affinity()),
      homes_(homes),
      random_(random),
      budget_(budget),
      overload_(layout),
      trouble_(layout.size()),
      moves_left_(static_cast<std::int64_t>(
          std::min<std::size_t>(layout.instance().problem().most_moves, no_limit))) {
  for (std::size_t node = 0; node < layout.size(); ++node) {
    refresh(node);
  }
  for (std::size_t node = 0; node < homes.size(); ++node) {
    moves_left_ -= static_cast<std::int64_t>(replicas_in(homes[node]) - moves_to_empty(node));
  }
}

std::size_t Repair::moves_left() const { return static_cast<std::size_t>(moves_left_); }

std::size_t Repair::moves_to_empty(std::size_t node) const {
  std::size_t moves = 0;
  if (node < homes_.size()) {
    for (const Group& group : homes_[node]) {
      moves += std::min(group.replicas, replicas_of(layout_.held(node), group.app));
    }
  }
  return moves;
}

bool Repair::reach(const Goal& goal) {
  const std::int64_t moves_left_before = moves_left_;
  before_.clear();
  bool placed = !goal.newcomer || force_in(*goal.newcomer, goal);
  for (const std::size_t node : goal.closing) {
    while (placed && !layout_.held(node).empty()) {
      const AppIndex app = layout_.held(node).front().app;
      exchange(node, app, overload_.nothing());
      placed = force_in(app, goal);
    }
  }
  for (std::uint64_t steps = 0;
       placed && !troubled_.empty() && steps < goal.patience && !budget_.exhausted(); ++steps) {
    step(goal);
  }
  const bool reached = placed && troubled_.empty() && moves_left_ >= 0;
  if (!reached) {
    moves_left_ = moves_left_before;
    for (const auto& [node, contents] : before_) {
      layout_.assign(node, contents);
      trouble_[node].strain = 0;
      refresh(node);
    }
  }
  fade_weights(0);
  return reached;
}

/// Puts a replica where it does the least harm, on a node that could hold it alone.
bool Repair::force_in(AppIndex app, const Goal& goal) {
  const Instance& instance = layout_.instance();
  const AppIndex nothing = overload_.nothing();
  std::optional<std::size_t> best;
  float least_harm = std::numeric_limits<float>::infinity();
  for (const std::size_t node : goal.open) {
    budget_.spend(overload_.work());
    float harm = overload_.cost_after(node, nothing, app) - overload_.cost(node);
    if (harm >= least_harm || !fits(instance.demand(app), capacity_of(instance.problem(), node))) {
      continue;
    }
    budget_.spend(lookup_work * layout_.held(node).size());
    harm += strain_change(node, nothing, app);
    if (harm < least_harm) {
      least_harm = harm;
      best = node;
    }
    if (least_harm <= 0) {
      break;
    }
  }
  if (best) {
    exchange(*best, nothing, app);
  }
  return best.has_value();
}

void Repair::step(const Goal& goal) {
  const AppIndex nothing = overload_.nothing();
  const std::size_t node = troubled_[random_.below(troubled_.size())];
  const Contents& held = layout_.held(node);
  choose_partners(goal, pairs_per_step / (held.size() * held.size()) + 1);
  Swap best{.out = nothing, .change = -least_gain};
  const float cost = overload_.cost(node);
  for (const Group& group : held) {
    const float relief =
        cost - (trouble_[node].strain == 0 ? 0 : strain_change(node, group.app, nothing));
    if (relief - overload_.cost_after(node, group.app, nothing) < least_gain ||
        budget_.exhausted()) {
      continue;  // This replica is no part of the trouble.
    }
    for (const std::size_t partner : partners_) {
      if (partner != node) {
        consider(node, partner, group.app, relief, best);
      }
    }
  }
  constexpr std::size_t work_of_a_step = 100;
  budget_.spend(work_of_a_step);
  if (best.out != nothing) {
    exchange(node, best.out, best.in);
    exchange(best.partner, best.in, best.out);
    return;
  }
  overload_.raise_weights(node, weight_step);
  trouble_[node].strain_weight += trouble_[node].strain > 0 ? weight_step : 0;
  refresh(node);
  // Old trouble is forgotten, or the weights would grow until a raise changed nothing.
  if (++raises_ % goal.open.size() == 0) {
    fade_weights(weight_kept);
  }
}

/// All open nodes if they are few. Otherwise a sample, in which the roomy ones are likelier.
void Repair::choose_partners(const Goal& goal, std::size_t most) {
  if (goal.open.size() <= most) {
    partners_ = goal.open;
    // Ties go to the first, which should not always be the same.
    std::ranges::rotate(partners_, partners_.begin() + static_cast<std::ptrdiff_t>(
                                                           random_.below(partners_.size())));
    return;
  }
  partners_.clear();
  while (partners_.size() < most) {
    const double draw = random_.uniform();
    const double rank = draw * draw * draw * static_cast<double>(goal.open.size());
    partners_.push_back(goal.open[static_cast<std::size_t>(rank)]);
  }
}

/// Tries `out` against each of the partner's replicas, and against none. `relief` is the node's
/// cost of overload, plus what `out` adds to its strain. Cheap terms rule most swaps out.
void Repair::consider(std::size_t node, std::size_t partner, AppIndex out, float relief,
                      Swap& best) {
  const Contents& held = layout_.held(partner);
  const float most_gained = relief + trouble_[partner].cost;
  std::size_t work = (held.size() + 1) * overload_.work();
  for (std::size_t i = 0; i <= held.size(); ++i) {
    const AppIndex in = i < held.size() ? held[i].app : overload_.nothing();
    const float overloads =
        overload_.cost_after(node, out, in) + overload_.cost_after(partner, in, out);
    if (overloads - most_gained >= best.change || in == out) {
      continue;
    }
    work += lookup_work * (held.size() + layout_.held(node).size());
    const int moves = move_change(node, out, in) + move_change(partner, in, out);
    if (moves > std::max<std::int64_t>(moves_left_, 0)) {
      continue;
    }
    const float change = overloads - overload_.cost(node) - overload_.cost(partner) +
                         strain_change(node, out, in) + strain_change(partner, in, out) +
                         move_cost * static_cast<float>(moves);
    if (change < best.change) {
      best = {partner, out, in, change};
    }
  }
  budget_.spend(work);
}

int Repair::strain_after(std::size_t node, AppIndex leaving, AppIndex arriving) const {
  const Contents& held = layout_.held(node);
  int strain = trouble_[node].strain;
  std::optional<AppIndex> without;
  if (leaving != overload_.nothing()) {
    without = leaving;
    strain -= strain == 0 ? 0 : affinity_.strain(held, leaving, leaving);
  }
  return strain + (arriving == overload_.nothing() ? 0 : affinity_.strain(held, arriving, without));
}

float Repair::strain_change(std::size_t node, AppIndex leaving, AppIndex arriving) const {
  const int change = strain_after(node, leaving, arriving) - trouble_[node].strain;
  return strain_cost * trouble_[node].strain_weight * static_cast<float>(change);
}

int Repair::move_change(std::size_t node, AppIndex leaving, AppIndex arriving) const {
  if (node >= homes_.size()) {
    return 0;
  }
  const Contents& held = layout_.held(node);
  const bool leaves_home = leaving != overload_.nothing() &&
                           replicas_of(held, leaving) <= replicas_of(homes_[node], leaving);
  const bool comes_home = replicas_of(held, arriving) < replicas_of(homes_[node], arriving);
  return (leaves_home ? 1 : 0) - (comes_home ? 1 : 0);
}

void Repair::exchange(std::size_t node, AppIndex leaving, AppIndex arriving) {
  before_.try_emplace(node, layout_.held(node));
  moves_left_ -= move_change(node, leaving, arriving);
  trouble_[node].strain = strain_after(node, leaving, arriving);
  if (leaving != overload_.nothing()) {
    layout_.remove(node, leaving);
  }
  if (arriving != overload_.nothing()) {
    layout_.add(node, arriving);
  }
  refresh(node);
}

void Repair::refresh(std::size_t node) {
  Trouble& trouble = trouble_[node];
  const bool overloaded = overload_.refresh(node);
  trouble.cost = overload_.cost(node) +
                 strain_cost * trouble.strain_weight * static_cast<float>(trouble.strain);
  std::erase(troubled_, node);
  if (overloaded || trouble.strain > 0) {
    troubled_.push_back(node);
  }
}

/// Only a node that the attempt has changed can have been in trouble.
void Repair::fade_weights(float share) {
  for (const auto& [node, contents] : before_) {
    overload_.fade_weights(node, share);
    trouble_[node].strain_weight = 1 + (trouble_[node].strain_weight - 1) * share;
    refresh(node);
  }
}

}  // namespace gridq::packing
