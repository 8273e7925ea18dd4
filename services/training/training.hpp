// The training loop of Rovnyagin and others' "Algorithm of ML-based Re-scheduler for Container
// Orchestration System", figure 3. The rescheduler makes the attempts itself, one in each pass.
#pragma once

#include <functional>

#include "messages/service.hpp"

namespace gridq::services {

/// A cluster with a rescheduler, simulated or live.
class TrainingGround {
 public:
  virtual ~TrainingGround() = default;

  /// Gives every replica a new load.
  virtual void generate_load(std::uint32_t episode) = 0;
  virtual void await_readings(std::size_t readings) = 0;
  virtual ReschedulerTrained train(TrainRescheduler request) = 0;
};

struct Course {
  std::uint32_t episodes = 300;
  std::uint32_t attempts = 180;
};

struct Episode {
  std::uint32_t number = 0;
  double exploration = 0;
  ReschedulerTrained learned;
};

/// Returns the model.
std::string train(TrainingGround& ground, const Course& course,
                  const std::function<void(const Episode&)>& on_episode);

}  // namespace gridq::services
