// Folders of learned states, with a NAME.json for each agent.
#pragma once

#include "agents/config/grid_config.hpp"
#include "sim/run_result.hpp"

namespace gridq::sim {

/// Of the agents whose `learned` folder has a file for them. Throws an InputError that names a
/// damaged one.
LearnedStates read_learned(const GridConfig& config);
void write_learned(const LearnedStates& states, const std::filesystem::path& folder);

}  // namespace gridq::sim
