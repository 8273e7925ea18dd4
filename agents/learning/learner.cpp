#include "agents/learning/learner.hpp"

#include <cmath>
#include <utility>

namespace gridq {
namespace {

/// One very long job must not keep every later decision in memory.
constexpr std::size_t most_pending = 32'768;
/// Without a prior, half of the choices are still random after so many.
constexpr double half_explored = 300;

}  // namespace

Learner::Learner(std::unique_ptr<UpdateRule> rule, const LearnerSettings& settings, double beta,
                 Random random)
    : rule_(std::move(rule)),
      settings_(settings),
      beta_(settings.beta.value_or(beta)),
      random_(random) {}

std::size_t Learner::decide(std::vector<Action> actions, Time now) {
  learn_in_order(now);
  const double best = values_.best_of(actions);
  const std::size_t taken = select(actions, best);
  const bool greedy = values_.of(actions[taken]) >= best;
  pending_.push_back(
      {.actions = std::move(actions), .taken = taken, .greedy = greedy, .made = now});
  choices_ += settings_.alpha > 0 ? 1 : 0;
  return taken;
}

double Learner::exploration() const {
  if (settings_.prior || settings_.alpha == 0) {
    return settings_.exploration;
  }
  const double age = static_cast<double>(choices_) / half_explored;
  return std::max(settings_.exploration, 1 / (1 + age * age));
}

std::size_t Learner::select(const std::vector<Action>& actions, double best) {
  if (random_.chance(exploration())) {
    return random_.below(actions.size());
  }
  odds_.clear();
  double total = 0;
  for (const Action& action : actions) {
    total += std::exp(beta_ * (values_.of(action) - best));
    odds_.push_back(total);
  }
  const auto drawn = std::ranges::upper_bound(odds_, random_.uniform() * total);
  return std::min(static_cast<std::size_t>(drawn - odds_.begin()), actions.size() - 1);
}

void Learner::expect(Ticket ticket, Time give_up) {
  if (!pending_.empty() && owed_.emplace(ticket, Debt{&pending_.back()}).second) {
    Decision& latest = pending_.back();
    latest.unpaid.push_back(ticket);
    latest.give_up = std::max(latest.give_up, give_up);
  }
}

bool Learner::miss(Ticket ticket) {
  const auto found = owed_.find(ticket);
  if (found == owed_.end()) {
    return false;
  }
  auto& [decision, advance] = found->second;
  decision->reward += settings_.reward_missed - std::exchange(advance, settings_.reward_missed);
  return true;
}

bool Learner::pay(Ticket ticket, double spent) {
  const auto found = owed_.find(ticket);
  if (found == owed_.end()) {
    return false;
  }
  const auto [decision, advance] = found->second;
  const double earned = reward_for(spent, settings_);
  // The part that all rewards share would drown their differences, and favour the untried action.
  usual_reward_.add(earned);
  const double reward = earned - usual_reward_.mean();
  decision->reward += reward - advance;
  forget(ticket);
  return true;
}

void Learner::forget(Ticket ticket) {
  if (const auto debt = owed_.extract(ticket)) {
    std::erase(debt.mapped().decision->unpaid, ticket);
  }
}

void Learner::add_to_latest(double reward) {
  if (!pending_.empty()) {
    pending_.back().reward += reward;
  }
}

void Learner::save(Feature feature, const std::string& name, LearnedTable& table) const {
  if (const double weight = values_.weight(feature); weight != 0) {
    table[name] = weight;
  }
}

void Learner::load(Feature feature, const std::string& name, const LearnedTable& table) {
  const auto found = table.find(name);
  values_.set(feature, found == table.end() ? 0 : found->second);
}

void Learner::learn_in_order(Time now) {
  while (pending_.size() >= 2) {
    const Decision& oldest = pending_[0];
    const Decision& next = pending_[1];
    if (!oldest.unpaid.empty() && now < oldest.give_up && pending_.size() < most_pending) {
      return;
    }
    for (const Ticket ticket : oldest.unpaid) {
      owed_.erase(ticket);
    }
    rule_->learn({.taken = oldest.actions[oldest.taken],
                  .greedy = oldest.greedy,
                  .reward = oldest.reward,
                  .sojourn = next.made - oldest.made,
                  .next = next.actions},
                 values_);
    for (const Feature feature : oldest.actions[oldest.taken].features()) {
      values_.visit(feature);
    }
    pending_.pop_front();
  }
}

}  // namespace gridq
