#include <fmt/format.h>

#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/grid_choice.hpp"

namespace gridq::cli {
namespace {

struct UpOptions {
  GridChoice grid;
  std::optional<std::filesystem::path> config;
  bool detach = false;
};

void warn_of_changes(const live::StateFolder& state, const std::vector<live::Launch>& launches) {
  const auto stale = std::ranges::find_if(launches, [&](const live::Launch& launch) {
    return state.runs_since_before(launch.name, launch.file);
  });
  if (stale != launches.end()) {
    fmt::print(stderr,
               "gridq: {} has changed since {} started. To apply the change, run `gridq reload`.\n",
               stale->file.string(), stale->name);
  }
}

ExitCode up(const UpOptions& options) {
  const live::StateFolder state = options.grid.state();
  const std::vector<live::Launch> launches = prepare_launches(state, options.config);
  warn_of_changes(state, launches);
  const auto is_running = [&](const live::Launch& launch) {
    return state.pid_of(launch.name).has_value();
  };
  if (std::ranges::all_of(launches, is_running)) {
    fmt::print(stderr, "{}\n",
               launches.empty() ? "This machine is a client, and has no agent to start."
                                : "All of this machine's agents are running.");
    return ExitCode::success;
  }
  if (!options.detach) {
    return static_cast<ExitCode>(live::run_attached(state, launches));
  }
  fmt::print(stderr, "Started {}.\n", fmt::join(bring_up(options.grid, launches), ", "));
  return ExitCode::success;
}

}  // namespace

Action declare_up(Flags& flags) {
  auto options = std::make_shared<UpOptions>();
  flags.option("config", "CONFIG", "The grid (the one last started here, or a private one)",
               [&config = options->config](const std::string& path) { config = path; });
  flags.flag("-d,--detach", options->detach,
             "Return once the agents are ready, and leave them running");
  declare_dir(flags, options->grid);
  return [options] { return up(*options); };
}

}  // namespace gridq::cli
