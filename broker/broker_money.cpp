#include <algorithm>

#include "broker/broker.hpp"

namespace gridq {

Pools::Events Broker::pool_events() {
  return {.on_leaving =
              [this](ResourceState& worker) {
                worker.in_doubt = true;  // It may have been cut off a moment ago.
                lose_to_planned_stop(worker);
              },
          .on_forgotten = [this](ResourceState& worker) { routes_.forget(worker); },
          .on_change = [this] { dispatcher_.on_resources_changed(); }};
}

Duration Broker::paid_time_of(const Attempt& attempt) {
  const double per_second =
      cost_of(Duration{1.0 * attempt.placed.job->needs().cpus}, attempt.resource->capacity.price);
  if (attempt.tries.allowance == 0 || per_second == 0) {
    return forever;
  }
  // Ending it takes a moment too.
  const Duration covered{attempt.tries.allowance / per_second};
  return covered - std::min(covered / 2, turnaround);
}

/// Only the first call counts. An attempt that `may_run_on` unseen costs all of its allowance.
void Broker::charge(Attempt& attempt, bool may_run_on) const {
  if (attempt.cost) {
    return;
  }
  // Without a result, the news of its start took a while, and so will the word to stop.
  const Duration unseen = attempt.started ? turnaround * 4 : Duration{};
  const Duration ran =
      attempt.result ? attempt.result->usage.wall : attempt.placed.ran_until(now()) + unseen;
  double cost = cost_of(ran * attempt.placed.job->needs().cpus, attempt.resource->capacity.price);
  Job& job = *attempt.job;
  if (const double allowance = attempt.tries.allowance; allowance > 0) {
    cost = may_run_on && !attempt.result && attempt.round ? allowance : std::min(cost, allowance);
    // Rid of rounding errors once the last one is in.
    job.promised = job.promised - allowance < allowance * 1e-9 ? 0 : job.promised - allowance;
  }
  attempt.cost = cost;
  attempt.tries.cost += cost;
  job.spent += cost;
}

}  // namespace gridq
