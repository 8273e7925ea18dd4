// How errors in the predicted times affect each method, after Kyan and Nakamura.
#pragma once

#include <functional>

#include "planner/batch/methods.hpp"

namespace gridq::batch {

struct Study {
  std::size_t tasks = 30;
  /// The tasks' predicted times on a slot of speed 1 are uniform between these.
  Duration shortest{1};
  Duration longest{1200};
  std::vector<double> speeds{1.6351, 2.9753, 0.8506};
  /// Standard deviations of the error. An actual time is never below `shortest`.
  std::vector<Duration> sigmas{Duration{0}, Duration{100}, Duration{200}, Duration{300},
                               Duration{500}};
  std::size_t runs = 1000;
  std::uint64_t seed = 1;
};

/// Means over the runs.
struct StudyRow {
  Duration sigma;
  Method method{};
  Duration makespan;
  /// The total actual work over the total speed.
  Duration bound;
  /// From the first slot's last end to the last slot's.
  Duration imbalance;
  /// Of each run's makespan to its bound.
  double ratio = 0;
};

/// Every method and every sigma meets the same tasks. `solve` is called once for each run.
std::vector<StudyRow> run_study(const Study& study,
                                const std::function<Schedule(const Batch&)>& solve);

}  // namespace gridq::batch
