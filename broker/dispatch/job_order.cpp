#include "broker/dispatch/job_order.hpp"

#include <algorithm>
#include <cmath>

namespace gridq {
namespace {

/// A job with a deadline waits for work that has none to meet for at most this share of its time.
constexpr double patient_share = 0.1;
/// The same, if its program's times scatter by less than `steady_spread`.
constexpr double steady_patient_share = 0.3;
constexpr double steady_spread = 1.5;
/// It also waits only while it has this many times what it needs.
constexpr double safety = 2;
/// An estimate that contradicts a deadline is the likelier to be wrong. So no job is given up for
/// late while it has this share of its time.
constexpr double trusted_share = 0.3;

/// Jobs of about one size keep the order of their submission.
Duration coarsely(Duration size) {
  return Duration{std::exp2(std::round(std::log2(std::max(size, turnaround * 4).value())))};
}

}  // namespace

Claim PressingFirst::claim_of(const JobView& job, const Forecast& forecast, double rounds,
                              Time now) const {
  const Duration size = forecast.typical * rounds;
  Claim claim{.allowed = forever, .size = coarsely(size)};
  if (job.due() == never) {
    return claim;
  }
  claim.time_left = job.due() - now;
  claim.allowed = std::max(job.due() - job.submitted, turnaround);
  const bool is_steady = forecast.known && forecast.spread < steady_spread;
  claim.patience =
      claim.allowed * (is_steady ? steady_patient_share : patient_share) - (now - job.submitted);
  if (forecast.known) {
    claim.least_run_time = std::min(forecast.typical, claim.allowed * trusted_share);
    claim.patience = std::min(claim.patience, claim.time_left - size * safety);
  }
  return claim;
}

}  // namespace gridq
