// The rescheduler: asks its policy for moves, and makes those that the budget and the cool-down
// allow.
#pragma once

#include <set>

#include "services/training/learner.hpp"

namespace gridq::services {

class Rescheduler {
 public:
  static constexpr std::size_t readings_per_pass = 4;

  Rescheduler(Clock& clock, Manager& manager, const Analyzer& analyzer, Random random);

  /// Throws an InputError, and changes nothing, if the policy or its model is bad.
  void configure(const Rescheduling& settings);
  /// Between two readings.
  Duration interval() const { return training_interval_.value_or(settings_.interval); }
  std::string policy_name() const { return learner_ ? "learning" : settings_.policy; }

  enum class Pass : std::uint8_t { routine, explained, dry_run };
  /// A routine pass leaves its moves out of the answer.
  Rebalanced pass(Pass kind);
  /// Counts a move from before a restart against the budget.
  void recall_move(Time when) { moves_.insert(when); }

  ReschedulerTrained train(const TrainRescheduler& request);
  void stop_learning();

 private:
  /// Lessons run faster than life, and so do their budget and cool-down.
  double pace() const { return interval() / settings_.interval; }
  std::size_t budget_of(const Layout& layout) const;
  ReplicaMove explain(const Layout& layout, const Move& move) const;

  Clock& clock_;
  Manager& manager_;
  const Analyzer& analyzer_;
  Random random_;
  Rescheduling settings_;
  std::unique_ptr<Policy> policy_;
  /// Set in learning mode.
  std::optional<Learner> learner_;
  std::optional<Duration> training_interval_;
  /// Those of the last hour.
  std::multiset<Time> moves_;
};

}  // namespace gridq::services
