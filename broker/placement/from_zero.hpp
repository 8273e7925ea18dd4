// `smart` and `q-lambda` with `prior = false`: the broker of Tham and Poduval, "Adaptive
// Self-Optimizing Resource Management for the Grid". It sends each job on at once, and knows
// nothing of a resource but its own unfinished jobs there and the rewards that they earned.
#pragma once

#include "agents/learning/plain_table.hpp"
#include "broker/placement/placement.hpp"

namespace gridq {

class PlacementFromZero final : public Placement {
 public:
  PlacementFromZero(const PlacementContext& context, Learner learner);

  Decision place(const Applicant& task, Candidates candidates, Time now) override;
  void on_placed(const Placed& attempt) override;
  void on_reward(const Placed& attempt, bool met) override;
  void on_grade(const Placed& attempt, double spent) override;
  void on_ended(const Placed& attempt, const Result* result, Time now) override;
  bool quarantines() const override { return true; }
  void save(LearnedTable& table) const override { table_.save(table); }
  void load(const LearnedTable& table) override { table_.load(table); }

 private:
  Classes classes_;
  Random random_;
  PlainTable table_;
  /// Whether the next `on_placed` follows a Choice.
  bool decided_ = false;
};

}  // namespace gridq
