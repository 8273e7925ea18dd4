// Folders of learned states, with a NAME.json for each agent.
#pragma once

#include "agents/config/grid_config.hpp"
#include "sim/run_result.hpp"

namespace gridq::cli {

/// Of the agents whose `learned` folder has a file for them. Throws an InputError that names a
/// damaged one.
sim::LearnedStates read_learned(const GridConfig& config);
void write_learned(const sim::LearnedStates& states, const std::filesystem::path& folder);

}  // namespace gridq::cli
