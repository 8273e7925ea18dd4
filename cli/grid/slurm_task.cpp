#include "cli/verbs.hpp"
#include "live/executors/slurm/runner.hpp"

namespace gridq::cli {

Action declare_slurm_task(Flags& flags) {
  struct TaskOptions {
    std::string resource;
    std::string folder;
    std::string slot;
  };
  auto options = std::make_shared<TaskOptions>();
  flags.option("--resource", "NAME", options->resource, "The agent that submitted it");
  flags.option("--folder", "DIR", options->folder, "Where that agent put the task");
  flags.option("--slot", "BATCH.INDEX", options->slot, "This job's place in its submission");
  for (const char* const name : {"--resource", "--folder", "--slot"}) {
    flags.require(name);
  }
  return [options] {
    live::slurm::run_task(options->resource, live::slurm::TaskFolder{options->folder},
                          options->slot);
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
