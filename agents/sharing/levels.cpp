#include "agents/sharing/levels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "agents/sharing/fixed.hpp"

namespace gridq {
namespace {

constexpr double guaranteed_part = 0.25;
/// The rest is the floor of demoted jobs, which would get nothing while every class is busy.
constexpr double most_reserved = 0.97;
/// Of all that is reserved.
constexpr double step = 0.05;
constexpr double demand_memory = 0.98;
/// The prior for raising a level, for each unit by which it falls short of its share of the jobs.
constexpr double prior_slope = 0.3;

// Feature 0 keeps the levels. Then each class has one for raising its level from each band.
constexpr std::array band_names{"under 25%", "25-50%", "50-75%", "over 75%"};
constexpr std::size_t bands = band_names.size();

Feature raising(std::size_t job_class, double level) {
  const auto band = std::min(static_cast<std::size_t>(level * bands), bands - 1);
  return static_cast<Feature>(1 + job_class * bands + band);
}

double sum_of(const std::vector<double>& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 0.0);
}

}  // namespace

Shares admit_levels(const Shares& wanted, const Shares& configured) {
  Shares levels(configured.size());
  for (std::size_t i = 0; i < levels.size(); ++i) {
    levels[i] = configured[i] > 0 ? std::max(wanted[i] - guaranteed_part * configured[i], 0.0) : 0;
  }
  const double asked = sum_of(levels);
  if (asked == 0) {
    return configured;
  }
  const double movable = (1 - guaranteed_part) * sum_of(configured);
  for (std::size_t i = 0; i < levels.size(); ++i) {
    levels[i] = guaranteed_part * configured[i] + movable * (levels[i] / asked);
  }
  return levels;
}

LearnedLevels::LearnedLevels(const SharingContext& context, Learner learner)
    : configured_(configured_shares(context)),
      levels_(configured_),
      demand_(context.settings.classes.size()),
      learner_(std::move(learner)),
      reward_delay_(context.settings.lease),
      frozen_(context.settings.policy.frozen) {
  for (const JobClass& job_class : context.settings.classes) {
    class_names_.push_back(job_class.name);
  }
}

void LearnedLevels::apportion(const Load& load, Shares& shares) {
  for (std::size_t i = 0; i < load.classes.size(); ++i) {
    // Even a class at its lowest level takes the movable part while it is alone.
    const double lowest = (guaranteed_part + 1e-6) * configured_[i];
    shares[i] = load.classes[i].jobs > 0 ? std::max(levels_[i], lowest) : 0;
  }
  shares = admit_levels(shares, configured_);
  if (const double reserved = sum_of(shares); reserved > most_reserved) {
    for (double& share : shares) {
      share *= most_reserved / reserved;
    }
  }
}

void LearnedLevels::measure_demand(const Load& load) {
  for (double& demand : demand_) {
    demand *= demand_memory;
  }
  if (configured_[load.departed] > 0) {
    demand_[load.departed] += 1;
  }
}

void LearnedLevels::on_departure(Ticket ticket, Time deadline, const Load& load, Time now) {
  measure_demand(load);
  const double all_demand = sum_of(demand_);
  if (frozen_ || all_demand == 0) {
    return;
  }
  if (now < deadline && deadline < never) {
    learner_.expect(ticket, deadline + reward_delay_);
  }
  const double reserved = sum_of(configured_);
  std::vector<Action> actions{Action{0, {0}}};
  std::vector<std::size_t> raised;
  for (std::size_t i = 0; i < demand_.size(); ++i) {
    if (demand_[i] > 0) {
      const double level = levels_[i] / reserved;
      const double shortfall = demand_[i] / all_demand - level;
      actions.push_back({prior_slope * (shortfall - step), {raising(i, level)}});
      raised.push_back(i);
    }
  }
  if (const std::size_t taken = learner_.decide(std::move(actions), now); taken > 0) {
    levels_[raised[taken - 1]] += step * reserved;
    levels_ = admit_levels(levels_, configured_);
  }
}

void LearnedLevels::on_reward(Ticket ticket, bool met, bool present) {
  if (!learner_.pay(ticket, met) && present) {
    learner_.pay_latest(met);
  }
}

std::string LearnedLevels::name_of(Feature feature) const {
  return feature == 0 ? "keep the levels"
                      : fmt::format("raise {} from {}", class_names_[(feature - 1) / bands],
                                    band_names[(feature - 1) % bands]);
}

std::string LearnedLevels::level_name(std::size_t job_class) const {
  return "level of " + class_names_[job_class];
}

void LearnedLevels::save(LearnedTable& table) const {
  for (Feature feature = 0; feature <= class_names_.size() * bands; ++feature) {
    learner_.save(feature, name_of(feature), table);
  }
  // Frozen levels are still those of the table, before admission rounded them.
  for (std::size_t i = 0; i < class_names_.size() && !frozen_; ++i) {
    if (configured_[i] > 0) {
      table[level_name(i)] = levels_[i];
    }
  }
}

void LearnedLevels::load(const LearnedTable& table) {
  for (Feature feature = 0; feature <= class_names_.size() * bands; ++feature) {
    learner_.load(feature, name_of(feature), table);
  }
  Shares wanted = configured_;
  for (std::size_t i = 0; i < class_names_.size(); ++i) {
    if (const auto level = table.find(level_name(i)); level != table.end()) {
      wanted[i] = level->second;
    }
  }
  levels_ = admit_levels(wanted, configured_);
}

}  // namespace gridq
