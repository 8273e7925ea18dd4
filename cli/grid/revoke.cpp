#include <fmt/core.h>

#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/grid_choice.hpp"

namespace gridq::cli {

Action declare_revoke(Flags& flags) {
  struct RevokeOptions {
    GridChoice grid;
    std::string name;
  };
  auto options = std::make_shared<RevokeOptions>();
  flags.option("name", "NAME", options->name, "A resource or a user");
  flags.require("name");
  declare(flags, options->grid);
  return [options] {
    options->grid.connect()->ask<Done>(Revoke{options->name});
    fmt::print(stderr, "Revoked the key of {}.\n", options->name);
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
