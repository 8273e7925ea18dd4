// `smart`, `q-lambda` and `estimate`: the resource with the soonest estimated result. The first two
// correct that rule with what they learn from rewards.
#pragma once

#include "agents/learning/learner.hpp"
#include "broker/placement/estimator.hpp"

namespace gridq {

class EstimatePlacement final : public Placement {
 public:
  static constexpr double beta = 100;

  EstimatePlacement(const PlacementContext& context, Learner learner);

  Decision place(const WaitingJobs& waiting, Candidates candidates, Time now) override;
  void on_placed(const Placed& attempt) override;
  void on_reward(const Placed& attempt, bool met) override;
  void on_ended(const Placed& attempt, const Result* result, Time now) override;

 private:
  struct Option {
    const Site* site = nullptr;
    Estimate estimate;
  };

  Duration horizon_of(const JobView& job) const;
  bool is_open(const JobView& job, const Option& option) const;
  std::optional<Hold> keep_open_options(const WaitingJobs& waiting, Time now);
  Choice choose(const JobView& job, Time now);

  bool late_binding_;
  Estimator estimator_;
  Learner learner_;
  std::vector<Option> options_;
  bool just_decided_ = false;
};

}  // namespace gridq
