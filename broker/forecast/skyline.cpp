#include "broker/forecast/skyline.hpp"

#include <algorithm>
#include <cmath>

namespace gridq {
namespace {

/// Past this, the earliest gaps are given up. Whatever still looks for one has passed them by.
constexpr std::size_t most_skyline_steps = 256;

}  // namespace

double Amounts::holds(const Amounts& needs) const {
  const auto times = [](double free, double needed) {
    return needed > 0 ? free / needed : forever.value();
  };
  const double least =
      std::min({times(cores, needs.cores), times(memory, needs.memory), times(gpus, needs.gpus)});
  return std::floor(least + 1e-9);
}

std::size_t Skyline::step_at(Duration time) const {
  const auto later = std::ranges::upper_bound(steps_, time, {}, &Step::from);
  return static_cast<std::size_t>(later - steps_.begin()) - 1;
}

Skyline::Gap Skyline::gap_for(const Amounts& needs, Duration ready, Duration length) const {
  Gap gap;
  for (std::size_t step = step_at(ready); step < steps_.size(); ++step) {
    const double slots = steps_[step].free.holds(needs);
    if (gap.slots > 0 && gap.lasts >= length && slots < gap.slots) {
      break;
    }
    if (slots < 1) {
      gap = {};
      continue;
    }
    if (gap.slots == 0) {
      gap = {std::max(steps_[step].from, ready), slots};
    }
    gap.slots = std::min(gap.slots, slots);
    gap.lasts = end_of(step) - gap.start;
  }
  return gap;
}

std::size_t Skyline::split_at(Duration time) {
  const std::size_t step = step_at(time);
  if (steps_[step].from == time) {
    return step;
  }
  const Step later{time, steps_[step].free};
  steps_.insert(steps_.begin() + static_cast<std::ptrdiff_t>(step) + 1, later);
  return step + 1;
}

void Skyline::book(const Amounts& needs, Duration from, Duration to) {
  if (to <= from) {
    return;
  }
  const std::size_t first = split_at(from);
  const std::size_t last = split_at(to);
  for (std::size_t step = first; step < last; ++step) {
    Amounts& free = steps_[step].free;
    free = {free.cores - needs.cores, std::max(free.memory - needs.memory, 0.0),
            std::max(free.gpus - needs.gpus, 0.0)};
    if (free.cores < 1) {
      free = {};  // Nothing can start without a core, so all such steps are alike.
    }
  }
  const auto merged = std::ranges::unique(steps_, {}, &Step::free);
  steps_.erase(merged.begin(), merged.end());
  while (steps_.size() > most_skyline_steps) {
    Amounts& early = steps_[0].free;
    const Amounts& next = steps_[1].free;
    early = {std::min(early.cores, next.cores), std::min(early.memory, next.memory),
             std::min(early.gpus, next.gpus)};
    steps_.erase(steps_.begin() + 1);
  }
}

Duration Skyline::mean_level(double cores) const {
  Duration level;
  for (std::size_t step = 0; step + 1 < steps_.size(); ++step) {
    level += (end_of(step) - steps_[step].from) * (1 - steps_[step].free.cores / cores);
  }
  return level;
}

Duration Skyline::fill(double cores, Duration from, Duration until, Duration& work) {
  const Amounts needs{cores};
  Duration reached = from;
  while (work > Duration{}) {
    std::size_t step = step_at(reached);
    while (step < steps_.size() && steps_[step].free.cores < cores) {
      ++step;
    }
    const Duration start = step < steps_.size() ? std::max(steps_[step].from, reached) : forever;
    if (start >= until) {
      break;
    }
    while (step + 1 < steps_.size() && steps_[step + 1].free.cores >= cores) {
      ++step;
    }
    const Duration closes = std::min(end_of(step), until);
    reached = std::min(start + work, closes);
    work = reached < closes ? Duration{} : work - (reached - start);
    book(needs, start, reached);
  }
  return reached;
}

}  // namespace gridq
