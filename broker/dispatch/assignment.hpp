// A task on a resource, as the dispatcher follows it.
#pragma once

#include "broker/job.hpp"

namespace gridq {

struct Assignment : Placed {
  enum class State : std::uint8_t {
    /// It is to wait there for tasks that are about to end.
    queued,
    /// It is on its way to cores that it will get at once.
    starting,
    running,
    paused,
  };

  Job* owner = nullptr;
  State state = State::starting;
  Time changed;
  /// Until its state last changed.
  Duration ran;
  /// As it stood at the start of the clock.
  Claim claim;
  /// It differs from the one that was sent.
  bool amended = false;
  bool known = false;
  /// It was not sent ahead.
  bool had_cores_at_once = false;
  Estimate estimate;
  /// On any resource.
  Duration typical;
  /// What it declares, or else what its program usually takes.
  Bytes memory;
  Bytes usual_memory;
  /// The estimator has heard that it outlasts its estimate.
  bool has_taught = false;
  /// The clients in it that wait for other jobs. While there is one, its cores are free.
  std::uint32_t loans = 0;
  /// The job that has its cores, if this broker knows it.
  JobId paused_for{};
  /// What it takes of the whole grid, and the scale of run times that its user is charged under.
  double portion = 0;
  std::size_t scale = 0;
  /// As they stood when it was placed.
  Tries tries;
  /// It has been asked to stop, so its room will soon be free.
  bool stopping = false;

  bool has_started() const { return state >= State::running; }
  std::uint32_t threads() const { return loans > 0 ? 0 : job->needs().cpus; }
  Claim claim_at(Time now) const { return aged(claim, now - Time{}); }
  Duration ran_until(Time now) const {
    return state == State::running ? ran + (now - changed) : ran;
  }
};

}  // namespace gridq
