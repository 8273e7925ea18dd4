#include "agents/learning/learner.hpp"

#include <cmath>

namespace gridq {
namespace {

/// One very long job must not keep every later decision in memory.
constexpr std::size_t most_pending = 32'768;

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
  return taken;
}

std::size_t Learner::select(const std::vector<Action>& actions, double best) {
  if (random_.chance(settings_.exploration)) {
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
  if (!pending_.empty() && owed_.emplace(ticket, &pending_.back()).second) {
    Decision& latest = pending_.back();
    latest.unpaid.push_back(ticket);
    latest.give_up = std::max(latest.give_up, give_up);
  }
}

Learner::Decision* Learner::settle(Ticket ticket) {
  const auto debt = owed_.extract(ticket);
  if (debt.empty()) {
    return nullptr;
  }
  std::erase(debt.mapped()->unpaid, ticket);
  return debt.mapped();
}

bool Learner::pay(Ticket ticket, bool met) {
  Decision* const decision = settle(ticket);
  if (decision != nullptr) {
    decision->reward += reward_for(met);
  }
  return decision != nullptr;
}

void Learner::forget(Ticket ticket) { settle(ticket); }

void Learner::pay_latest(bool met) {
  if (!pending_.empty()) {
    pending_.back().reward += reward_for(met);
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
    pending_.pop_front();
  }
}

}  // namespace gridq
