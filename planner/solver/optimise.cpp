#include "planner/solver/optimise.hpp"

#include <algorithm>

#include "planner/batch/formulation.hpp"

namespace gridq::batch {

Optimised optimise(const Batch& batch, Schedule start, const Limits& limits) {
  Optimised best{std::move(start), lower_bound(batch),
                 Formulation::terms_for(batch) <= most_solved_terms};
  if (best.solved && limits.time > Duration{}) {
    const Formulation formulation{batch, makespan(best.schedule)};
    const Solution solution =
        solve(formulation.program(), formulation.values_of(best.schedule), limits);
    best.schedule =
        std::ranges::min({best.schedule, formulation.schedule_of(solution.values)}, {}, makespan);
    best.bound = std::max(best.bound, Duration{solution.bound});
  }
  best.bound = std::min(best.bound, makespan(best.schedule));
  sort_by_start(best.schedule);
  return best;
}

}  // namespace gridq::batch
