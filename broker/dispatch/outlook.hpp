// What the dispatcher knows of the grid, and how one task looks against that.
#pragma once

#include <deque>

#include "broker/dispatch/estimator.hpp"
#include "broker/dispatch/fair_share.hpp"
#include "broker/dispatch/job_order.hpp"
#include "broker/dispatch/occupancy.hpp"
#include "broker/dispatch/whereabouts.hpp"

namespace gridq {

/// Room that is kept for a task which has none yet. Later tasks may use it only if they will be
/// gone in time, or if there is enough for both.
struct Reservation {
  const ResourceView* resource = nullptr;
  Occupancy::Request request;
  Duration window;
  /// Its GPUs are counted in parts.
  Needs spare;
};

/// Tasks that are to be ended, so that a job has room.
struct Restarts {
  JobId pressing{};
  std::vector<const Assignment*> tasks;
};

struct GridView {
  DispatchRules rules;
  std::unique_ptr<JobOrder> order;
  Estimator estimator;
  FairShare shares;
  /// Only replicas of services start.
  bool starts_paused = false;
  /// By the resource's index.
  mutable std::deque<Occupancy> occupancies;
  /// Those of the present pass.
  std::vector<Reservation> reservations;
  Restarts restarts;
  Whereabouts whereabouts;
  /// Some resources have a price, or are workers of a pool. See means.hpp.
  bool has_market = false;

  Occupancy& at(const ResourceView& resource) const;
  /// With what the job has inherited, its turn and its user's handicap. Its resources run `slots`
  /// such tasks at once.
  Claim claim_of(const Job& job, const Forecast& forecast, double slots, Time now) const;
};

/// It holds until the estimator next learns anything.
class Outlook final : public Applicant {
 public:
  struct Queueing {
    double slots = 1;
    std::uint64_t tasks = 1;
    std::uint64_t own_tasks = 1;
    /// What it requests since it outgrew a resource.
    Bytes least_memory;
  };

  Outlook(const GridView& grid, const Job& job, const Queueing& queueing, Time now);

  const JobView& job() const override { return *request_.job; }
  const Rank& rank() const override { return request_.contender.rank; }
  const Forecast& forecast() const override { return prospect_; }
  std::uint64_t tasks() const override { return queueing_.tasks; }
  std::uint64_t own_tasks() const override { return queueing_.own_tasks; }
  Estimate estimate_at(const ResourceView& resource) const override;
  Room room_at(const ResourceView& resource) const override;
  Duration wait_at(const ResourceView& resource) const override;

  const Claim& claim() const { return claim_; }
  const Occupancy::Request& request() const { return request_; }
  /// What it would take out of the reservation's spare room: nothing if it will be gone in time.
  Needs taken_from(const Reservation& reservation) const;
  /// Whether it leaves the room that is kept there for other jobs.
  bool respects_reservations(const ResourceView& resource) const;
  /// Whether a resource that was asked about had the cores for it, and was not permitted.
  bool was_kept_out() const { return kept_out_; }

 private:
  const GridView& grid_;
  Queueing queueing_;
  Time now_;
  Estimator::Prospect prospect_;
  Claim claim_;
  Occupancy::Request request_;
  mutable bool kept_out_ = false;
};

}  // namespace gridq
