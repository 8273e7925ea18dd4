// Action values that are linear in sparse features, on top of a fixed prior.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "base/errors.hpp"

namespace gridq {

using Feature = std::uint32_t;

/// An action in a state. With one feature and no prior it is a cell of a plain table.
class Action {
 public:
  Action(double prior, std::initializer_list<Feature> features) : prior_(prior) {
    for (const Feature feature : features) {
      features_.at(size_++) = feature;
    }
  }

  double prior() const { return prior_; }
  std::span<const Feature> features() const { return {features_.data(), size_}; }

 private:
  double prior_;
  std::array<Feature, 3> features_{};
  std::uint32_t size_ = 0;
};

class Values {
 public:
  double weight(Feature feature) const { return feature < weights_.size() ? weights_[feature] : 0; }

  void add(Feature feature, double change) { set(feature, weight(feature) + change); }

  void set(Feature feature, double weight) {
    if (feature >= weights_.size()) {
      weights_.resize(feature + 1);
    }
    weights_[feature] = weight;
  }

  /// How far a weight moves. Both are for tables that start at zero.
  struct Pace {
    /// Steps start large, and fall to the rule's own as this grows.
    double visits = 1e300;
    double boost = 1;
  };

  void set_pace(Feature feature, Pace pace) {
    paces_.resize(std::max<std::size_t>(paces_.size(), feature + 1));
    paces_[feature] = pace;
  }

  void visit(Feature feature) {
    if (feature < paces_.size()) {
      paces_[feature].visits += 1;
    }
  }

  /// Moves a weight by a share of `error` that is at least `alpha`, unless that is 0.
  void correct(Feature feature, double alpha, double error) {
    double step = alpha;
    if (feature < paces_.size() && alpha > 0) {
      const auto [visits, boost] = paces_[feature];
      step = std::min(boost * std::max(alpha, 1 / (30 + 0.3 * visits)), 0.5);
    }
    add(feature, step * error);
  }

  double of(const Action& action) const {
    double value = action.prior();
    for (const Feature feature : action.features()) {
      value += weight(feature);
    }
    return value;
  }

  double best_of(std::span<const Action> actions) const {
    GRIDQ_CHECK(!actions.empty());
    double best = of(actions.front());
    for (const Action& action : actions.subspan(1)) {
      best = std::max(best, of(action));
    }
    return best;
  }

 private:
  std::vector<double> weights_;
  std::vector<Pace> paces_;
};

}  // namespace gridq
