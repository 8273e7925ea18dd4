// pause and resume.
#include <fmt/format.h>

#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"

namespace gridq::cli {
namespace {

Action declare_starts(Flags& flags, bool paused) {
  auto grid = std::make_shared<GridChoice>();
  declare(flags, *grid);
  return [grid, paused] {
    grid->connect()->ask<Done>(PauseStarts{paused});
    fmt::print(
        stderr, "{}\n",
        paused ? "No job starts until `gridq resume`. Those that run go on." : "Jobs start again.");
    return ExitCode::success;
  };
}

}  // namespace

Action declare_pause(Flags& flags) { return declare_starts(flags, true); }

Action declare_resume(Flags& flags) { return declare_starts(flags, false); }

}  // namespace gridq::cli
