#include "agents/sharing/levels.hpp"

#include <algorithm>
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

LearnedLevels::LearnedLevels(const SharingContext& context)
    : configured_(configured_shares(context)),
      levels_(configured_),
      demand_(context.settings.classes.size()),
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

void LearnedLevels::on_departure(Ticket /*ticket*/, Time /*deadline*/, const Load& load,
                                 Time /*now*/) {
  measure_demand(load);
  const double all_demand = sum_of(demand_);
  if (frozen_ || all_demand == 0) {
    return;
  }
  const double reserved = sum_of(configured_);
  Shares shortfalls(demand_.size());
  for (std::size_t i = 0; i < demand_.size(); ++i) {
    shortfalls[i] = demand_[i] / all_demand - levels_[i] / reserved;
  }
  if (const auto worst = std::ranges::max_element(shortfalls); *worst > step) {
    levels_[static_cast<std::size_t>(worst - shortfalls.begin())] += step * reserved;
    levels_ = admit_levels(levels_, configured_);
  }
}

std::string LearnedLevels::level_name(std::size_t job_class) const {
  return "level of " + class_names_[job_class];
}

void LearnedLevels::save(LearnedTable& table) const {
  // Frozen levels are still those of the table, before admission rounded them.
  for (std::size_t i = 0; i < class_names_.size() && !frozen_; ++i) {
    if (configured_[i] > 0) {
      table[level_name(i)] = levels_[i];
    }
  }
}

void LearnedLevels::load(const LearnedTable& table) {
  Shares wanted = configured_;
  for (std::size_t i = 0; i < class_names_.size(); ++i) {
    if (const auto level = table.find(level_name(i)); level != table.end()) {
      wanted[i] = level->second;
    }
  }
  levels_ = admit_levels(wanted, configured_);
}

}  // namespace gridq
