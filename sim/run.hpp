// One scenario under one seed.
#pragma once

#include "broker/policies.hpp"
#include "sim/observer.hpp"
#include "sim/scenario.hpp"

namespace gridq::sim {

class Run {
 public:
  /// It takes the process's one SimGrid engine, which crashes if it is taken down with work in
  /// flight. So it lasts as long as the process, which should be a child: see child_runs.hpp.
  static Run& in_this_process(const Scenario& scenario, const Policies& policies,
                              std::uint64_t seed, Observer& observer);

  /// Tells `on_progress` the share of the arrivals' time that has passed.
  RunResult play(const std::function<void(double)>& on_progress);
  LearnedStates learned() const;

 private:
  struct Parts;

  explicit Run(Parts* parts) : parts_(parts) {}

  Parts* parts_;
};

}  // namespace gridq::sim
