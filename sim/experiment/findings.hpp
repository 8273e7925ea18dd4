// What an experiment's runs came to, with intervals over the seeds.
#pragma once

#include <functional>

#include "sim/estimate.hpp"
#include "sim/experiment/experiment.hpp"

namespace gridq::sim {

/// One number of a run.
using Measure = std::function<double(const RunResult&)>;

double percent_missed(const RunResult& run);
double mean_response(const RunResult& run);
/// A class that a run lacks has no jobs.
ClassResult class_of(const RunResult& run, const std::string& name);

struct Findings {
  const Experiment& experiment;
  /// By their numbers.
  std::vector<RunResult> runs;

  Estimate estimate(std::size_t variant, const Measure& measure) const;
  /// From its baseline, seed by seed. Both meet the same jobs, so this is surer than either mean.
  Estimate difference(std::size_t variant, const Measure& measure) const;
  /// Of all runs, in the order of their first appearance.
  std::vector<std::string> class_names() const;

  /// The form that `--json` prints.
  std::string json() const;
};

}  // namespace gridq::sim
