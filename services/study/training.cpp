#include "services/study/training.hpp"

#include "services/rules.hpp"
#include "services/study/cluster.hpp"

namespace gridq::services {
namespace {

class SimulatedGround final : public TrainingGround {
 public:
  explicit SimulatedGround(std::uint64_t seed)
      : seed_(seed), cluster_(nodes_, untrained(seed), specs(), seed) {}

  void generate_load(std::uint32_t episode) override {
    Use share;
    for (const Use& node : nodes_) {
      share = share + Use{node.cpu / replicas, node.memory / replicas};
    }
    std::uint32_t number = 0;
    for (const ServiceSpec& spec : specs()) {
      cluster_.set_load(spec.name, 1, training_load(seed_, episode, ++number, share));
    }
  }

  void await_readings(std::size_t readings) override { cluster_.run(readings); }

  ReschedulerTrained train(TrainRescheduler request) override {
    request.interval = default_rescheduling().interval;
    return cluster_.services().train(request);
  }

 private:
  static constexpr std::uint32_t replicas = 60;

  static Rescheduling untrained(std::uint64_t seed) {
    Random random{seed, "weights"};
    Rescheduling settings = default_rescheduling();
    settings.policy = "learned";
    settings.model = Model{random}.save();
    settings.moves_per_hour = replicas;
    return settings;
  }

  /// They reserve so little that nearly any layout can come about.
  static std::vector<ServiceSpec> specs() {
    std::vector<ServiceSpec> specs;
    for (std::uint32_t i = 0; i < replicas; ++i) {
      specs.push_back(simulated_service(i, 1, {0.1, 2e8}));
    }
    return specs;
  }

  const std::vector<Use> nodes_{{1, 4e9},  {1, 6e9},  {2, 3e9},  {2, 6e9},  {2, 6e9},
                                {2, 12e9}, {2, 12e9}, {3, 12e9}, {4, 12e9}, {8, 40e9}};
  std::uint64_t seed_;
  Cluster cluster_;
};

}  // namespace

std::string train_rescheduler(const Course& course, std::uint64_t seed,
                              const std::function<void(const Episode&)>& on_episode) {
  SimulatedGround ground{seed};
  return train(ground, course, on_episode);
}

}  // namespace gridq::services
