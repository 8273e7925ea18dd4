#include "services/training/load.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

namespace gridq::services {

Load training_load(std::uint64_t seed, std::uint32_t episode, std::uint32_t replica,
                   const Use& share) {
  constexpr double steady_share = 0.15;
  constexpr double day = Weather::day;
  Random of_all{seed, fmt::format("episode {}", episode)};
  const auto between = [&](double least, double most) {
    return least + (most - least) * of_all.uniform();
  };
  const Use fill{between(0.45, 0.9), between(0.3, 0.8)};
  const double off = between(0, 0.3);
  const Weather weather = of_all.chance(steady_share)
                              ? Weather{.off = off, .noise = between(0, 0.02)}
                              : Weather{off,
                                        between(0.1, 0.7),
                                        between(day / 8, day),
                                        between(0, 0.8),
                                        between(0, 36),
                                        between(0, 0.1)};
  Random own{of_all.next(), std::to_string(replica)};
  // Now and then one is far larger than the rest.
  const double size = own.chance(0.05) ? 2 + 2 * own.uniform() : 1.8 * own.uniform();
  const Use level{size * fill.cpu * share.cpu, 2 * own.uniform() * fill.memory * share.memory};
  const Random of_service{own.next()};
  return {level, weather, of_service, own};
}

Load::Load(const Use& level, const Weather& weather, Random of_service, Random own)
    : weather_(weather),
      random_(own),
      level_{random_.chance(weather.off) ? 0 : level.cpu,
             random_.chance(weather.off) ? 0 : level.memory},
      swing_(weather.swing * of_service.uniform()),
      angle_(2 * std::numbers::pi * of_service.uniform()) {}

/// Of mean 0 and variance 1. Sums of them are normal enough, at a tenth of the cost.
double Load::shock() { return (random_.uniform() - 0.5) * 2 * std::numbers::sqrt3; }

Use Load::next() {
  // Memory drifts half as far as the cores, and has no spikes.
  const double pull = 1 / weather_.drift_time;
  const double push = weather_.drift * std::sqrt(2 * pull);
  drift_.cpu += push * shock() - pull * drift_.cpu;
  drift_.memory += push / 2 * shock() - pull * drift_.memory;
  angle_ += 2 * std::numbers::pi / Weather::day;

  if (spike_left_ > 0) {
    --spike_left_;
  } else if (random_.chance(weather_.spikes_per_day / Weather::day)) {
    spike_left_ = 2 + random_.below(11);
    spike_ = 0.5 + random_.uniform();
  }
  const double cycle = 1 + swing_ * std::sin(angle_);
  const double spike = spike_left_ > 0 ? 1 + spike_ : 1;
  return {level_.cpu * std::exp(drift_.cpu) * cycle * spike * (1 + weather_.noise * shock()),
          level_.memory * std::exp(drift_.memory)};
}

}  // namespace gridq::services
