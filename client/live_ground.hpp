// Training on a live grid, with a service of load generators.
#pragma once

#include "client/client.hpp"
#include "services/analyzer.hpp"
#include "services/training/training.hpp"

namespace gridq {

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
  LiveGround(Client& client, const Setup& setup);

  void generate_load(std::uint32_t episode) override;
  void await_readings(std::size_t readings) override;
  ReschedulerTrained train(TrainRescheduler request) override;
  /// Ends the learning mode and the load.
  void clear();

 private:
  void remove_load();

  Client& client_;
  Setup setup_;
  std::uint32_t replicas_ = 0;
  double cores_ = 0;
};

}  // namespace gridq
