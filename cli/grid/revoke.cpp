#include <fmt/core.h>

#include "cli/live/grid_choice.hpp"
#include "cli/live/verbs.hpp"

namespace gridq::cli {

Action declare_revoke(Flags& flags) {
  struct RevokeOptions {
    GridChoice grid;
    std::string name;
  };
  auto options = std::make_shared<RevokeOptions>();
  flags.option("name", "NAME", options->name, "A resource or a user");
  flags.require("name");
  options->grid.declare(flags);
  return [options] {
    options->grid.connect()->ask<Done>(Revoke{options->name});
    fmt::print(stderr, "Revoked the key of {}.\n", options->name);
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
