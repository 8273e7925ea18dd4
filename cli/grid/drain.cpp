#include <fmt/core.h>

#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/grid_choice.hpp"

namespace gridq::cli {

Action declare_drain(Flags& flags) {
  struct DrainOptions {
    GridChoice grid;
    std::string name;
    bool undo = false;
  };
  auto options = std::make_shared<DrainOptions>();
  flags.option("name", "NAME", options->name, "A resource, a pool or a worker");
  flags.require("name");
  flags.flag("--undo", options->undo, "Let it take jobs again");
  declare(flags, options->grid);
  return [options] {
    options->grid.connect()->ask<Done>(Drain{options->name, !options->undo});
    fmt::print(stderr, "{} {}.\n", options->name,
               options->undo ? "takes jobs again" : "finishes what it has, and gets nothing new");
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
