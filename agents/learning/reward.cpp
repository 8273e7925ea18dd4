#include "agents/learning/reward.hpp"

#include <algorithm>
#include <cmath>

namespace gridq {

double reward_for(double spent, const LearnerSettings& settings) {
  if (!settings.prior) {
    // By default 1 − spent: positive in time, and negative when late.
    return std::lerp(settings.reward_met.value_or(1), settings.reward_missed,
                     std::clamp(spent / 2, 0.0, 1.0));
  }
  // A prior already seeks short responses, so what is left to learn is mostly about lateness.
  constexpr double loss_at_deadline = 0.1;
  constexpr double loss_just_after = 0.7;
  const double loss =
      spent <= 1 ? loss_at_deadline * std::max(spent, 0.0) : 1 - (1 - loss_just_after) / spent;
  return std::lerp(settings.reward_met.value_or(0), settings.reward_missed, loss);
}

}  // namespace gridq
