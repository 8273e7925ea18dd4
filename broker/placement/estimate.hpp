// `smart`, `q-lambda` and `estimate`: the resource with the least sum of wait, run, price and risk.
// The first two take the prices that resources learn, and correct the sum with what they learn from
// rewards. With late binding, a task stays at the broker until its resource is about to have room.
#pragma once

#include <map>

#include "broker/placement/features.hpp"
#include "broker/placement/outside_load.hpp"
#include "broker/placement/prices.hpp"
#include "broker/placement/vacancies.hpp"

namespace gridq {

class EstimatePlacement final : public Placement {
 public:
  static constexpr double beta = 100;

  /// With `learning` off, it neither loads nor saves what `learner` holds.
  EstimatePlacement(const PlacementContext& context, Learner learner, bool learning);

  void on_pass() override { lines_.clear(); }
  Decision place(const Applicant& task, Candidates candidates, Time now) override;
  DispatchRules rules() const override { return {.binds_late = late_binding_}; }
  std::optional<Move> better_place(const Applicant& task, const ResourceView& here,
                                   Candidates candidates, Time now) override;
  void on_placed(const Placed& attempt) override;
  void on_started(const Placed& attempt, Time now) override;
  void on_withdrawn(const Placed& attempt, Time now) override;
  void on_reward(const Placed& attempt, bool met) override;
  void on_grade(const Placed& attempt, double spent) override;
  void on_ended(const Placed& attempt, const Result* result, Time now) override;
  bool quarantines() const override { return true; }
  void save(LearnedTable& table) const override;
  void load(const LearnedTable& table) override;

 private:
  struct Option {
    const ResourceView* resource = nullptr;
    Estimate estimate;
    Room room;
    /// A task sent now would reach it about when it has room, or later.
    bool open = true;
    Duration wait;
    /// What it would do to others, as if it were its own wait.
    Duration harm;
    Duration price;
    Duration risk;
    /// Below 1 for a resource that is worth trying, or trying again.
    double hope = 1;
    /// How many more such tasks could go ahead to it.
    double spare = 0;

    Duration response() const { return estimate.service() + wait; }
    Duration cost() const { return (response() + harm + price + risk) * hope; }
  };

  /// The tasks that the present pass has kept for a resource.
  struct Line {
    double cores = 0;
    Duration core_time;
  };

  Option option_at(const Applicant& task, const ResourceView& resource) const;
  bool list_options(const Applicant& task, Candidates candidates);
  void add_waits(const Applicant& task, Time now);
  double crowd_at(const Applicant& task, const Option& option, Time now) const;
  void add_charges(const Applicant& task, Time now);
  Duration shortest_service() const;
  Hold keep_for(const Applicant& task, const Option& option, Hold::Reason reason, Time now);
  std::optional<Hold> hold_for_better(const Applicant& task, Time now);
  double value_of(const Applicant& task, const Option& option, Duration lowest_cost);
  Choice choose(const Applicant& task, Time now);
  void note_vacancy(const Placed& attempt);

  bool late_binding_;
  bool learning_;
  Random random_;
  OutsideLoad outside_;
  Prices prices_;
  /// By the resource's index.
  std::map<std::size_t, Line> lines_;
  PlacementFeatures features_;
  Learner learner_;
  /// For each class, since a resource may give each its own slots.
  std::vector<Vacancies> vacancies_;
  /// For the present task, and how many candidates they were drawn from.
  std::vector<Option> options_;
  double resources_ = 1;
  /// Whether the learner made the latest Choice, for the `on_placed` that follows it.
  bool decided_ = false;
};

}  // namespace gridq
