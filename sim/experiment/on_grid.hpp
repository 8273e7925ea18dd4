// Makes an experiment's runs on a live grid, as the tasks of one array.
#pragma once

#include <span>

#include "sim/experiment/options.hpp"

namespace gridq::sim {

/// Each task is `gridq sim --only N` in the present folder, and leaves its run in `--out`.
/// Returns the exit code of `gridq submit --wait`.
int run_on_grid(const SimOptions& options, std::span<const std::size_t> runs);

}  // namespace gridq::sim
