// Poisson arrivals.
#pragma once

#include "sim/workload/source.hpp"

namespace gridq::sim {

class SyntheticSource final : public Source {
 public:
  SyntheticSource(const WorkloadConfig& workload, Time end, Random random);

  std::optional<Arrival> next() override;

 private:
  double factor_at(Time time) const;

  const WorkloadConfig& workload_;
  const SyntheticJobs& jobs_;
  Time end_;
  Random random_;
  Time time_;
};

}  // namespace gridq::sim
