// Runs one grid under several policies and seeds.
#pragma once

#include <functional>
#include <map>

#include "broker/policies.hpp"
#include "sim/run_result.hpp"

namespace gridq::sim {

struct Experiment {
  /// One for each policy. They differ in nothing else.
  std::vector<GridConfig> configs;
  std::uint64_t first_seed = 1;
  std::uint64_t seeds = 1;
  unsigned parallel = 1;
  /// What the agents of every run start from. It has been checked.
  LearnedStates learned;
  bool keep_learned = false;
};

struct Findings {
  /// Each policy's seeds in turn.
  std::vector<RunResult> runs;
  /// Trace records, by reason.
  std::map<std::string, std::uint64_t> skipped;
  /// At the end of the last run, with `keep_learned`.
  LearnedStates learned;
};

/// Throws an InputError if the config lacks what a simulation needs, or a trace is bad.
Findings run_experiment(const Experiment& experiment, const Policies& policies,
                        const std::function<void(double)>& on_progress);

}  // namespace gridq::sim
