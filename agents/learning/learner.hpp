// Chooses among actions, and learns from rewards that come late and out of order.
#pragma once

#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "agents/config/settings.hpp"
#include "agents/learning/learned.hpp"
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
  /// Whether a decision was waiting for this reward.
  bool pay(Ticket ticket, bool met);
  /// No reward will come for this attempt.
  void forget(Ticket ticket);
  void pay_latest(bool met);

  const Values& values() const { return values_; }
  /// A feature that is not in a table has the weight 0.
  void save(Feature feature, const std::string& name, LearnedTable& table) const;
  void load(Feature feature, const std::string& name, const LearnedTable& table);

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

  std::size_t select(const std::vector<Action>& actions, double best);
  Decision* settle(Ticket ticket);
  void learn_in_order(Time now);
  double reward_for(bool met) const { return met ? settings_.reward_met : settings_.reward_missed; }

  std::unique_ptr<UpdateRule> rule_;
  LearnerSettings settings_;
  double beta_;
  Random random_;
  Values values_;
  std::deque<Decision> pending_;
  /// A deque keeps its elements in place while its ends change.
  std::unordered_map<Ticket, Decision*> owed_;
  std::vector<double> odds_;
};

template <class Rule>
Learner make_learner(const LearnerSettings& settings, double beta, Random random) {
  return {std::make_unique<Rule>(settings), settings, beta, random};
}

}  // namespace gridq
