#include <fmt/core.h>

#include "cli/live/grid_choice.hpp"
#include "cli/live/verbs.hpp"

namespace gridq::cli {

Action declare_drain(Flags& flags) {
  struct DrainOptions {
    GridChoice grid;
    std::string name;
    bool undo = false;
  };
  auto options = std::make_shared<DrainOptions>();
  flags.option("name", "NAME", options->name, "A resource");
  flags.require("name");
  flags.flag("--undo", options->undo, "Let it take jobs again");
  options->grid.declare(flags);
  return [options] {
    options->grid.connect()->ask<Done>(Drain{options->name, !options->undo});
    fmt::print(stderr, "{} {}.\n", options->name,
               options->undo ? "takes jobs again" : "finishes what it has, and gets nothing new");
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
