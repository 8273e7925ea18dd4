#include "agents/sharing/from_zero.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "agents/sharing/fixed.hpp"

namespace gridq {
namespace {

constexpr double favoured_part = 0.95;
/// A job that the state cannot show is paid for when it comes, and paid back when it leaves.
constexpr double unseen_job_cost = 0.3;

std::size_t jobs_per_server(const Load& load, std::size_t job_class) {
  return static_cast<std::size_t>(
      std::ceil(static_cast<double>(load.classes[job_class].jobs) / load.servers));
}

}  // namespace

SharingFromZero::SharingFromZero(const SharingContext& context, Learner learner)
    : classes_(context.settings.classes.all()),
      reserving_(context.allocation == Allocation::reservation),
      configured_(configured_shares(context)),
      table_(std::move(learner)),
      reward_delay_(context.settings.lease),
      state_(classes_.size()),
      shares_(configured_) {
  const std::size_t declared = context.settings.classes.declared();
  for (std::size_t i = 0; i < (declared > 1 ? declared : classes_.size()); ++i) {
    if (configured_[i] > 0) {
      contenders_.push_back(i);
    }
  }
}

void SharingFromZero::apportion(const Load& load, Shares& shares) {
  observe(load);
  shares = shares_;
}

Duration SharingFromZero::allowance_of(std::size_t job_class, const Load& load) const {
  const Duration service = load.classes[job_class].service;
  return classes_[job_class].deadline < forever || service == Duration{}
             ? classes_[job_class].deadline
             : service * implied_allowance;
}

/// Under reservation a broker's reward would not do: it comes with a departure, so a link that
/// made all jobs late would learn to let none depart.
void SharingFromZero::charge_for_holding(const Load& load) {
  double reward = -holding_cost_ * (load.now - std::exchange(observed_, load.now)).value();
  holding_cost_ = 0;
  for (std::size_t i = 0; i < classes_.size(); ++i) {
    const std::size_t jobs = jobs_per_server(load, i);
    const std::size_t seen = PlainTable::level_of(jobs);
    holding_cost_ += static_cast<double>(seen) / allowance_of(i, load).value();
    const std::size_t unseen_before = state_[i] - PlainTable::level_of(state_[i]);
    reward +=
        unseen_job_cost * (static_cast<double>(unseen_before) - static_cast<double>(jobs - seen));
  }
  table_.learner().add_to_latest(reward);
}

void SharingFromZero::observe(const Load& load) {
  if (contenders_.size() < 2) {
    return;
  }
  if (reserving_) {
    charge_for_holding(load);
  }
  bool changed = false;
  std::size_t busy_classes = 0;
  for (std::size_t i = 0; i < classes_.size(); ++i) {
    const std::size_t jobs = jobs_per_server(load, i);
    changed = std::exchange(state_[i], jobs) != jobs || changed;
    busy_classes += jobs > 0 ? 1 : 0;
  }
  if (busy_classes == 0) {
    // Idling is a step of its own, so that its chance length is laid to no choice.
    if (changed && (reserving_ || decided_)) {
      table_.learner().decide({Action{0, {feature_for(contenders_.front(), Move::any)}}}, load.now);
    }
    decided_ = false;
  } else if (reserving_ ? changed || !decided_ : busy_classes > 1 && !decided_) {
    // A reservation always matters, and a weight only while classes compete.
    decide(load.now);
  }
}

/// A state is the jobs of one class, and of all others.
Feature SharingFromZero::feature_for(std::size_t job_class, Move move) {
  const std::size_t all = std::accumulate(state_.begin(), state_.end(), std::size_t{});
  const std::size_t own = PlainTable::level_of(state_[job_class]);
  const std::size_t others = PlainTable::level_of(all - state_[job_class]);
  return table_.feature(
      move == Move::any ? PlainTable::Kind::state : PlainTable::Kind::action,
      ((job_class * 3 + own) * 3 + others) * 2 + (move == Move::favour ? 1 : 0), [&] {
        const std::string& name = classes_[job_class].name;
        const std::array<std::string, 3> moves{"any choice", "share evenly", "favour " + name};
        return fmt::format("{} {}, {} other: {}", PlainTable::level_name(own), name,
                           PlainTable::level_name(others),
                           moves.at(static_cast<std::size_t>(move)));
      });
}

void SharingFromZero::decide(Time now) {
  const Feature state = feature_for(contenders_.front(), Move::any);
  std::vector<Action> actions{Action{0, {state, feature_for(contenders_.front(), Move::even)}}};
  double total = 0;
  for (const std::size_t job_class : contenders_) {
    actions.push_back({0, {state, feature_for(job_class, Move::favour)}});
    total += configured_[job_class];
  }
  const std::size_t taken = table_.learner().decide(std::move(actions), now);
  const auto count = static_cast<double>(contenders_.size());
  for (const std::size_t job_class : contenders_) {
    shares_[job_class] = total * (taken == 0 ? 1 / count : (1 - favoured_part) / (count - 1));
  }
  if (taken > 0) {
    shares_[contenders_[taken - 1]] = total * favoured_part;
  }
  decided_ = true;
}

void SharingFromZero::on_departure(Ticket ticket, Time deadline, const Load& load, Time now) {
  if (!reserving_ && decided_) {
    table_.learner().expect(ticket,
                            (deadline < never ? std::max(deadline, now) : now) + reward_delay_);
  }
  decided_ = decided_ && !reserving_;
  observe(load);
}

void SharingFromZero::on_reward(Ticket ticket, bool met, bool /*present*/) {
  if (!met) {
    table_.learner().miss(ticket);
  }
}

}  // namespace gridq
