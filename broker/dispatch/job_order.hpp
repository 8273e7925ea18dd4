// Which job goes first. An order gives each job a claim, and agents/rank.hpp compares the claims,
// at the broker and on the resources.
#pragma once

#include "broker/placement/placement.hpp"

namespace gridq {

class JobOrder {
 public:
  virtual ~JobOrder() = default;

  /// For the next task of a job whose open tasks would fill its resources `rounds` times.
  virtual Claim claim_of(const JobView& job, const Forecast& forecast, double rounds,
                         Time now) const = 0;
};

/// By the time left where there is a deadline, and by size where there is none.
class PressingFirst final : public JobOrder {
 public:
  Claim claim_of(const JobView& job, const Forecast& forecast, double rounds,
                 Time now) const override;
};

/// All claims are equal, and among equals the older job goes first.
class OldestFirst final : public JobOrder {
 public:
  Claim claim_of(const JobView& /*job*/, const Forecast& /*forecast*/, double /*rounds*/,
                 Time /*now*/) const override {
    return {.allowed = forever, .size = forever};
  }
};

}  // namespace gridq
