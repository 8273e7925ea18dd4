// What a task's outcome is worth to a learner.
#pragma once

#include <limits>

#include "agents/config/settings.hpp"

namespace gridq {

/// An outcome is graded by the share of its allowance that a task has spent. A failure spends this.
inline constexpr double spent_by_failure = std::numeric_limits<double>::infinity();

/// From `reward_met` for a task that takes no time, down to `reward_missed`.
double reward_for(double spent, const LearnerSettings& settings);

}  // namespace gridq
