// The options of sbatch and srun, from the command line, the environment and #SBATCH lines.
#pragma once

#include "client/slurm/arguments.hpp"

namespace gridq::slurm_commands {

Arguments read_job_flags(const Words& words);
/// Those of the SBATCH_ variables.
Arguments job_flags_in_environment();
/// Those of the lines before the script's first command. Errors name `file`.
Arguments job_flags_in_script(std::string_view script, const std::string& file);

}  // namespace gridq::slurm_commands
