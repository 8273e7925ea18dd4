// The shortest schedule that the solver finds within its limits, and how far that is from proven.
#pragma once

#include "planner/batch/batch.hpp"
#include "planner/solver/cbc.hpp"

namespace gridq::batch {

/// Beyond this many terms, one relaxation takes longer than anyone would wait.
inline constexpr std::size_t most_solved_terms = 500'000;

struct Optimised {
  Schedule schedule;
  /// No schedule is shorter.
  Duration bound;
  /// If not, the program was too large, and the schedule is the one it started from.
  bool solved = false;

  double gap() const { return 1 - bound / makespan(schedule); }
};

Optimised optimise(const Batch& batch, Schedule start, const Limits& limits);

}  // namespace gridq::batch
