#include "services/training/training.hpp"

#include <cmath>

#include "services/rescheduler.hpp"

namespace gridq::services {

std::string train(TrainingGround& ground, const Course& course,
                  const std::function<void(const Episode&)>& on_episode) {
  constexpr double last_exploration = 0.01;
  const auto exploration_in = [&](std::uint32_t episode) {
    return std::pow(last_exploration,
                    std::min((episode - 1.0) / std::max(course.episodes - 1, 1U), 1.0));
  };
  Episode episode{.learned = ground.train({.exploration = exploration_in(1)})};
  while (++episode.number <= course.episodes) {
    episode.exploration = exploration_in(episode.number);
    ground.generate_load(episode.number);
    ground.await_readings(course.attempts * Rescheduler::readings_per_pass);
    episode.learned = ground.train({.exploration = exploration_in(episode.number + 1),
                                    .last = episode.number == course.episodes});
    on_episode(episode);
  }
  return episode.learned.model;
}

}  // namespace gridq::services
