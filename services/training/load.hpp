// The load generator: what a replica wants, reading by reading, in training and in the study.
#pragma once

#include "base/random.hpp"
#include "services/analyzer.hpp"

namespace gridq::services {

/// How load varies about its level. Times count readings, of which a day has `day`.
struct Weather {
  static constexpr double day = 5760;

  /// The share of replicas for which a resource is off.
  double off = 0;
  /// Each replica drifts by a lognormal factor with this sigma, and forgets it over `drift_time`.
  double drift = 0;
  double drift_time = day;
  /// A service's daily swing is up to this share of its level, and peaks at an hour of its own.
  double swing = 0;
  /// A spike adds half to one and a half times the level, for 2 to 12 readings.
  double spikes_per_day = 0;
  double noise = 0;
};

class Load {
 public:
  /// Replicas of a service share their daily cycle by getting copies of one `of_service`.
  Load(const Use& level, const Weather& weather, Random of_service, Random own);

  Use next();

 private:
  double shock();

  Weather weather_;
  Random random_;
  Use level_;
  double swing_;
  double angle_;
  Use drift_;
  double spike_ = 0;
  std::size_t spike_left_ = 0;
};

/// One replica's load in an episode of training: each resource off, or at a random level, under
/// weather from steady to wild. `share` is the cluster's capacity over the number of replicas.
Load training_load(std::uint64_t seed, std::uint32_t episode, std::uint32_t replica,
                   const Use& share);

}  // namespace gridq::services
