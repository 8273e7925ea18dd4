#pragma once

#include <span>

#include "agents/learning/values.hpp"
#include "messages/quantity.hpp"

namespace gridq {

/// One decision, once its reward and the same agent's next decision are known.
struct Step {
  Action taken;
  /// No other action had a higher value when it was taken.
  bool greedy = true;
  double reward = 0;
  /// Until the next decision.
  Duration sojourn;
  std::span<const Action> next;
};

/// Takes an agent's steps in the order of its decisions.
class UpdateRule {
 public:
  virtual ~UpdateRule() = default;
  virtual void learn(const Step& step, Values& values) = 0;
};

}  // namespace gridq
