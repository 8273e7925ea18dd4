// Gives a heuristic's choices the estimate of their remaining service. Links and cores demote by
// it, so without one a heuristic would lose under `urgent` for more than its choices.
#pragma once

#include <memory>

#include "broker/placement/estimator.hpp"

namespace gridq {

class WithForecast final : public Placement {
 public:
  WithForecast(const PlacementContext& context, std::unique_ptr<Placement> heuristic)
      : heuristic_(std::move(heuristic)), estimator_(context.settings) {}

  Decision place(const WaitingJobs& waiting, Candidates candidates, Time now) override {
    Decision decision = heuristic_->place(waiting, candidates, now);
    if (auto* const choice = std::get_if<Choice>(&decision)) {
      const Estimate estimate =
          estimator_.estimate(estimator_.prospect_of(*choice->job), *choice->site, now);
      choice->return_time = estimate.output;
      choice->stay = estimate.cpu + estimate.output;
      choice->predicted = estimate.predicted;
    }
    return decision;
  }

  void on_placed(const Placed& attempt) override {
    estimator_.on_placed(attempt);
    heuristic_->on_placed(attempt);
  }

  void on_started(const Placed& attempt, Time now) override {
    heuristic_->on_started(attempt, now);
  }
  void on_reward(const Placed& attempt, bool met) override { heuristic_->on_reward(attempt, met); }

  void on_ended(const Placed& attempt, const Result* result, Time now) override {
    estimator_.on_ended(attempt, result, now);
    heuristic_->on_ended(attempt, result, now);
  }

  void on_load(const Site& site, const MachineLoad& load, Time now) override {
    heuristic_->on_load(site, load, now);
  }

  void recall(const HistoryRecord& record) override {
    estimator_.recall(record);
    heuristic_->recall(record);
  }
  void adopt(std::string_view classifiers) override { heuristic_->adopt(classifiers); }
  std::string remark() const override { return heuristic_->remark(); }

 private:
  std::unique_ptr<Placement> heuristic_;
  Estimator estimator_;
};

}  // namespace gridq
