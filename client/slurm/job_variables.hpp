// A Slurm job's environment, as far as it is known when the job is submitted.
#pragma once

#include "client/slurm/allocation.hpp"

namespace gridq::slurm_commands {

inline constexpr std::string_view cluster_name = "gridq";

bool exports_all(const Arguments& flags);

/// What --export passes on, and the SLURM_ variables. `tasks` is empty unless it is an array.
Words job_variables(const Arguments& flags, const std::string& name, const Allocation& allocation,
                    const std::vector<TaskRange>& tasks);

}  // namespace gridq::slurm_commands
