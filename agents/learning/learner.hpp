// Chooses among actions, and learns from rewards that come late and out of order.
#pragma once

#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "agents/average.hpp"
#include "agents/config/settings.hpp"
#include "agents/learning/learned.hpp"
#include "agents/learning/reward.hpp"
#include "agents/learning/update_rule.hpp"
#include "base/random.hpp"

namespace gridq {

class Learner {
 public:
  /// `beta` is the inverse temperature, unless the settings have one.
  Learner(std::unique_ptr<UpdateRule> rule, const LearnerSettings& settings, double beta,
          Random random);

  /// Boltzmann selection. The decision is the latest until the next call.
  std::size_t decide(std::vector<Action> actions, Time now);

  /// The latest decision handled this attempt, and is owed its reward. A reward can be lost with
  /// its message, so the wait ends at `give_up`.
  void expect(Ticket ticket, Time give_up);
  /// Its deadline has passed. That counts as a failure until it is paid. Returns whether a decision
  /// was waiting for its reward, as `pay` does.
  bool miss(Ticket ticket);
  /// `spent` is as in reward.hpp.
  bool pay(Ticket ticket, double spent);
  /// No more will be heard of this attempt.
  void forget(Ticket ticket);
  void pay_latest(double spent) { add_to_latest(reward_for(spent, settings_)); }
  void add_to_latest(double reward);

  const Values& values() const { return values_; }
  /// A feature that is not in a table has the weight 0.
  void save(Feature feature, const std::string& name, LearnedTable& table) const;
  void load(Feature feature, const std::string& name, const LearnedTable& table);
  void set_pace(Feature feature, Values::Pace pace) { values_.set_pace(feature, pace); }
  /// Without a prior, exploration falls with this count.
  std::uint64_t choices() const { return choices_; }
  void set_choices(std::uint64_t choices) { choices_ = choices; }

 private:
  struct Decision {
    std::vector<Action> actions;
    std::size_t taken = 0;
    bool greedy = true;
    Time made;
    double reward = 0;
    std::vector<Ticket> unpaid;
    Time give_up;
  };

  struct Debt {
    /// A deque keeps its elements in place while its ends change.
    Decision* decision = nullptr;
    double advance = 0;
  };

  double exploration() const;
  std::size_t select(const std::vector<Action>& actions, double best);
  void learn_in_order(Time now);

  std::unique_ptr<UpdateRule> rule_;
  LearnerSettings settings_;
  double beta_;
  Random random_;
  Values values_;
  std::deque<Decision> pending_;
  std::unordered_map<Ticket, Debt> owed_;
  std::uint64_t choices_ = 0;
  Average usual_reward_{0.01};
  std::vector<double> odds_;
};

template <class Rule>
Learner make_learner(const LearnerSettings& settings, double beta, Random random) {
  return {std::make_unique<Rule>(settings), settings, beta, random};
}

}  // namespace gridq
