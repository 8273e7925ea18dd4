#include "broker/dispatch/outlook.hpp"

#include <algorithm>
#include <cmath>
namespace gridq {

Occupancy& GridView::at(const ResourceView& resource) const {
  if (resource.index >= occupancies.size()) {
    occupancies.resize(resource.index + 1);
  }
  return occupancies[resource.index];
}

Claim GridView::claim_of(const Job& job, const Forecast& forecast, double slots, Time now) const {
  const JobTerms& terms = job.view.terms;
  slots = terms.max_running > 0 ? std::min<double>(slots, terms.max_running) : slots;
  const double rounds = std::max(std::ceil(static_cast<double>(job.open_tasks) / slots), 1.0);
  Claim claim = order->claim_of(job.view, forecast, rounds, now);
  claim.size = std::max(claim.size, length_of({}, job.longest_restarted));
  if (job.inherited) {
    const Claim inherited = aged(*job.inherited, now - Time{});
    if (Contest{}.place_of(rank_of(inherited, {})) < Contest{}.place_of(rank_of(claim, {}))) {
      claim = inherited;
    }
  }
  if (job.turn && now <= job.turn->lapses) {
    claim.turn_time_left = job.turn->due - now;
    claim.turn_length = job.turn->length;
  }
  claim.user = job.account->number;
  claim.priority = terms.priority;
  if (terms.front) {
    claim.turn_time_left = {};
    claim.turn_length = forever;
  } else {
    shares.weigh(claim, job, forecast.typical,
                 FairShare::scale_of(*job.account, forecast.typical, claim), now);
  }
  return claim;
}

Outlook::Outlook(const GridView& grid, const Job& job, const Queueing& queueing, Time now)
    : grid_(grid),
      queueing_(queueing),
      now_(now),
      prospect_(grid.estimator.prospect_of(job.view)),
      claim_(grid.claim_of(job, prospect_, queueing.slots, now)) {
  const JobView& view = job.view;
  const Bytes requested = std::max(view.needs().memory, queueing.least_memory);
  const bool goes_by_history = requested == Bytes{} && grid.rules.binds_late;
  request_ = {.job = &view,
              .contender = {.rank = rank_of(claim_, {}),
                            .cpus = view.needs().cpus,
                            .job = {AgentId{}, view.id},
                            .length = prospect_.known ? prospect_.typical : Duration{},
                            .no_pause = view.terms.no_pause,
                            .restartable = view.terms.restartable},
              .memory = goes_by_history ? prospect_.memory : requested,
              .idle_only = grid.rules.first_come,
              .awaited = job.inherited.has_value()};
  if (grid.rules.first_come && view.terms.time_limit < forever) {
    prospect_.most = view.terms.time_limit;
  }
}

Estimate Outlook::estimate_at(const ResourceView& resource) const {
  Estimate estimate = grid_.estimator.estimate(prospect_, job(), resource);
  estimate.input = grid_.whereabouts.time_to_send(job(), resource).value_or(estimate.input);
  if (grid_.rules.first_come && job().terms.time_limit < forever) {
    estimate.cpu = job().terms.time_limit;
  }
  return estimate;
}

Needs Outlook::taken_from(const Reservation& reservation) const {
  if (prospect_.most <= reservation.window) {
    return {0};
  }
  const Capacity& capacity = reservation.resource->capacity;
  const Occupancy::Request& waiter = reservation.request;
  Contest contest;
  contest.enter(waiter.contender.rank);
  contest.enter(rank());
  const bool gives_cores_back =
      !waiter.idle_only &&
      (capacity.pooled ? capacity.pauses && overtakes(waiter.contender, request_.contender, contest)
                       : waiter.job->terms.job_class != job().terms.job_class);
  return {gives_cores_back ? 0 : job().needs().cpus, request_.memory, job().needs().gpu_parts()};
}

bool Outlook::respects_reservations(const ResourceView& resource) const {
  return std::ranges::all_of(grid_.reservations, [&](const Reservation& reservation) {
    const Needs& spare = reservation.spare;
    return reservation.resource != &resource ||
           taken_from(reservation).fit({spare.cpus, spare.memory, spare.gpus});
  });
}

Room Outlook::room_at(const ResourceView& resource) const {
  Room room = grid_.at(resource).room_for(request_, resource, now_);
  room.permitted = room.permitted && respects_reservations(resource);
  kept_out_ = kept_out_ || (!room.permitted && room.lacking == 0);
  return room;
}

Duration Outlook::wait_at(const ResourceView& resource) const {
  Duration wait = grid_.at(resource).opening_for(request_, resource, never, now_).wait;
  for (const Reservation& reservation : grid_.reservations) {
    if (reservation.resource == &resource) {
      wait = std::max(wait, reservation.window + reservation.request.contender.length);
    }
  }
  // What keeps it out although all that it needs is free is a crowd of paused tasks.
  constexpr double long_time = 100;
  return wait > Duration{} ? wait : prospect_.typical * long_time;
}

}  // namespace gridq
