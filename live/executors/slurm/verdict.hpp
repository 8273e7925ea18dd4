// How an attempt ended, where the runner's report is missing or Slurm may know better.
#pragma once

#include "live/executors/slurm/commands.hpp"

namespace gridq::live::slurm {

/// Slurm ends a job by signalling all its processes, and the command may be the first to notice.
bool may_be_slurms_doing(const Ending& reported);

/// Nothing unless the job's state says that Slurm, or someone through it, ended the job.
std::optional<Ending> imposed_by_slurm(const ListedJob& job);

/// For a job that ended before it claimed its task: nothing unless Slurm is the cause.
std::optional<std::string> why_it_never_ran(const ListedJob& job);

}  // namespace gridq::live::slurm
