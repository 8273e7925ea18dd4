// `smart`, `q-lambda` and `estimate`: the resource with the soonest estimated result. The first two
// correct that rule with what they learn from rewards. With late binding, a job stays at the broker
// until the resource that suits it is about to have a free core.
#pragma once

#include <array>

#include "broker/placement/features.hpp"
#include "broker/placement/vacancies.hpp"

namespace gridq {

class EstimatePlacement final : public Placement {
 public:
  static constexpr double beta = 100;

  /// With `learning` off, it neither loads nor saves what `learner` holds.
  EstimatePlacement(const PlacementContext& context, Learner learner, bool learning);

  Decision place(const WaitingJobs& waiting, Candidates candidates, Time now) override;
  void on_placed(const Placed& attempt) override;
  void on_reward(const Placed& attempt, bool met) override;
  void on_ended(const Placed& attempt, const Result* result, Time now) override;
  void recall(const HistoryRecord& record) override { estimator_.recall(record); }
  bool quarantines() const override { return true; }
  void save(LearnedTable& table) const override;
  void load(const LearnedTable& table) override;

 private:
  struct Option {
    const Site* site = nullptr;
    Estimate estimate;
    /// A job sent now would reach it about when a core comes free, or later.
    bool open = true;
  };

  /// What the latest Choice was, for the `on_placed` that follows it.
  enum class Placing : std::uint8_t { inherited, decided, doomed };

  bool is_open(const Prospect& prospect, const Site& site, const Estimate& estimate) const;
  void list_options(const Prospect& prospect, Candidates candidates, Time now);
  void keep_fast_enough(const Prospect& prospect, Time now);
  Decision bind_late(const Prospect& prospect, const WaitingJobs& waiting, Candidates candidates,
                     Time now);
  void add_backlog(const WaitingJobs& waiting, std::size_t resources);
  const Option& favourite(const Prospect& prospect);
  std::vector<Action> actions_for(const Prospect& prospect, Time now);
  Choice choose(const Prospect& prospect, Time now);
  void note_vacancy(const Placed& attempt);

  bool late_binding_;
  bool learning_;
  Random random_;
  Estimator estimator_;
  PlacementFeatures features_;
  Learner learner_;
  /// For each class: for jobs that can still meet their deadlines, and for doomed ones.
  std::vector<std::array<Vacancies, 2>> vacancies_;
  std::vector<Option> options_;
  Placing placing_ = Placing::inherited;
};

}  // namespace gridq
