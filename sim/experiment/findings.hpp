// What an experiment's runs came to, with intervals over the seeds.
#pragma once

#include <functional>

#include "cli/sim/experiment.hpp"
#include "sim/estimate.hpp"

namespace gridq::cli {

/// One number of a run.
using Measure = std::function<double(const sim::RunResult&)>;

double percent_missed(const sim::RunResult& run);
double mean_response(const sim::RunResult& run);
/// A class that a run lacks has no jobs.
sim::ClassResult class_of(const sim::RunResult& run, const std::string& name);

struct Findings {
  const Experiment& experiment;
  /// By their numbers.
  std::vector<sim::RunResult> runs;

  sim::Estimate estimate(std::size_t variant, const Measure& measure) const;
  /// From its baseline, seed by seed. Both meet the same jobs, so this is surer than either mean.
  sim::Estimate difference(std::size_t variant, const Measure& measure) const;
  /// Of all runs, in the order of their first appearance.
  std::vector<std::string> class_names() const;

  /// The form that `--json` prints.
  std::string json() const;
};

}  // namespace gridq::cli
