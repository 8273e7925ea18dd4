#include "sim/workload/synthetic.hpp"

#include <algorithm>
#include <cmath>

namespace gridq::sim {

SyntheticSource::SyntheticSource(const WorkloadConfig& workload, Time end, Random random)
    : workload_(workload),
      jobs_(std::get<SyntheticJobs>(workload.jobs)),
      end_(end),
      random_(random),
      time_(Time{} + workload.from) {}

double SyntheticSource::factor_at(Time time) const {
  const Burst& burst = jobs_.burst;
  const Duration phase{std::fmod(time.seconds(), burst.every.value())};
  return phase >= burst.every - burst.lasting ? burst.factor : 1;
}

std::optional<Arrival> SyntheticSource::next() {
  // Thinning: draw at the peak rate, and keep each with the chance that its moment has.
  const double peak = std::max(jobs_.burst.factor, 1.0);
  do {
    time_ = time_ + Duration{random_.exponential(1 / (jobs_.rate.value() * peak))};
    if (!(time_ < end_)) {
      return std::nullopt;
    }
  } while (!random_.chance(factor_at(time_) / peak));

  Arrival arrival = draw_arrival(workload_, time_, random_);
  arrival.program.work = draw(jobs_.work, random_) + jobs_.work_per_byte * arrival.input.real();
  if (arrival.tasks > 1) {
    arrival.vary = [this](Arrival& task) {
      Random random{task.program.luck};
      task.input = draw(workload_.input, random);
      task.program.output = draw(workload_.output, random);
      task.program.work = draw(jobs_.work, random) + jobs_.work_per_byte * task.input.real();
    };
  }
  return arrival;
}

}  // namespace gridq::sim
