#include "agents/learning/smart.hpp"

namespace gridq {

void Smart::learn(const Step& step, Values& values) {
  // ρ takes in this step first. Otherwise one idle night, at the rate of a busy minute, would be
  // an error larger than all that was ever learned.
  const double reward = reward_ * memory_ + step.reward;
  const Duration time = time_ * memory_ + step.sojourn;
  const double expected = time > Duration{} ? reward * (step.sojourn / time) : 0;

  const double error = step.reward - expected + values.best_of(step.next) - values.of(step.taken);
  for (const Feature feature : step.taken.features()) {
    values.correct(feature, alpha_, error);
  }
  if (step.greedy) {
    reward_ = reward;
    time_ = time;
  }
}

}  // namespace gridq
