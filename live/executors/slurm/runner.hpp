// What a Slurm job runs on its node. Slurm knows only a script's exit status, and soon forgets it,
// so the runner starts the command itself and reports to the attempt's folder.
#pragma once

#include "live/executors/slurm/task_folder.hpp"

namespace gridq::live::slurm {

/// Does nothing unless the attempt is offered to `slot`. Throws if it cannot report.
void run_task(const std::string& resource, const TaskFolder& folder, const Slot& slot);

}  // namespace gridq::live::slurm
