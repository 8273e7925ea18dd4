// Slurm's commands. Each takes its arguments, and returns its exit code.
#pragma once

#include "client/slurm/arguments.hpp"

namespace gridq::slurm_commands {

int sbatch(const Words& words);
int srun(const Words& words);
int squeue(const Words& words);
int sacct(const Words& words);
int scancel(const Words& words);
int sinfo(const Words& words);
int scontrol(const Words& words);
int sacctmgr(const Words& words);

/// Runs the one that the first word names, and reports errors as Slurm does.
int run_command(Words words);

}  // namespace gridq::slurm_commands
