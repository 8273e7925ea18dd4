// Training on a live grid, with a service of load generators.
#pragma once

#include "broker/services/analyzer.hpp"
#include "broker/services/training/training.hpp"
#include "live/client/client.hpp"

namespace gridq::cli::service {

class LiveGround final : public services::TrainingGround {
 public:
  struct Setup {
    std::uint64_t seed = 1;
    Duration interval;
    /// What a replica's memory is drawn about.
    Bytes memory;
    /// In an episode.
    std::size_t readings = 0;
  };

  /// Throws an InputError unless two resources or more are up.
  LiveGround(live::Client& client, const Setup& setup);

  void generate_load(std::uint32_t episode) override;
  void await_readings(std::size_t readings) override;
  LessonLearned teach(Lesson lesson) override;
  /// Ends the learning mode and the load.
  void clear();

 private:
  void remove_load();

  live::Client& client_;
  Setup setup_;
  std::uint32_t replicas_ = 0;
  double cores_ = 0;
};

}  // namespace gridq::cli::service
