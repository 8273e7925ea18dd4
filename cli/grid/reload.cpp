#include "client/reload.hpp"

#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"

namespace gridq::cli {

Action declare_reload(Flags& flags) {
  struct ReloadOptions {
    GridChoice grid;
    std::vector<std::string> names;
  };
  auto options = std::make_shared<ReloadOptions>();
  flags.option("agents", "NAME", options->names, "Only these agents (all on this machine)");
  declare_dir(flags, options->grid);
  return [options] {
    reload(options->grid, options->names);
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
