// Watkins's Q(λ), with replacing traces.
#pragma once

#include <vector>

#include "agents/average.hpp"
#include "agents/config/settings.hpp"
#include "agents/learning/update_rule.hpp"

namespace gridq {

class QLambda final : public UpdateRule {
 public:
  explicit QLambda(const LearnerSettings& settings) : settings_(settings) {}

  void learn(const Step& step, Values& values) override;

 private:
  struct Trace {
    Feature feature;
    double strength;
  };

  LearnerSettings settings_;
  std::vector<Trace> traces_;
  Average sojourn_{0.001};
};

}  // namespace gridq
