// Makes the runs of an experiment: here, a process each, or on a live grid.
#pragma once

#include "sim/experiment/out_folder.hpp"

namespace gridq::sim {

class Runner {
 public:
  /// `out` is null without `--out`.
  Runner(const SimOptions& options, const Experiment& experiment, const OutFolder* out)
      : options_(options), experiment_(experiment), out_(out) {}

  /// The results of `count` runs from `first`. Those that `out` has are not made again.
  std::vector<RunResult> results(std::size_t first, std::size_t count) const;

 private:
  /// For the report: by run, the curves with learning off of each learner's first seed.
  std::map<std::size_t, std::string> make_twins(const std::vector<std::size_t>& runs) const;
  std::vector<RunResult> make_here(const std::vector<std::size_t>& runs) const;
  std::vector<RunResult> make_on_grid(const std::vector<std::size_t>& runs) const;

  const SimOptions& options_;
  const Experiment& experiment_;
  const OutFolder* out_;
};

}  // namespace gridq::sim
