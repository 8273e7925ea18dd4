// SMART, the semi-Markov average reward technique: it maximises reward per second.
#pragma once

#include "agents/config/settings.hpp"
#include "agents/learning/update_rule.hpp"

namespace gridq {

class Smart final : public UpdateRule {
 public:
  explicit Smart(const LearnerSettings& settings)
      : alpha_(settings.alpha), memory_(settings.prior ? 0.999 : 0.99) {}

  void learn(const Step& step, Values& values) override;

  /// ρ: reward per second over recent greedy decisions.
  double reward_rate() const { return time_ > Duration{} ? reward_ / time_.value() : 0; }

 private:
  double alpha_;
  /// Both sums fade, so that ρ follows a grid that changes, and a policy that starts at random.
  double memory_;
  double reward_ = 0;
  Duration time_;
};

}  // namespace gridq
