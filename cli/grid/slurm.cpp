#include <fmt/core.h>

#include "cli/verbs.hpp"
#include "client/slurm/commands.hpp"
#include "live/system/slurm_path.hpp"

namespace gridq::cli {

Action declare_slurm(Flags& flags) {
  auto words = std::make_shared<std::vector<std::string>>();
  flags.option("command", "CMD", *words, "Such as sbatch, and its arguments, after --");
  flags.stop_at_positional();
  return [words] { return static_cast<ExitCode>(slurm_commands::run_command(*words)); };
}

Action declare_slurm_path(Flags& /*flags*/) {
  return [] {
    fmt::print("{}\n", live::slurm_path().native());
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
