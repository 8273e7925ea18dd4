#include <fmt/core.h>

#include "base/files.hpp"
#include "base/strings.hpp"
#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/grid_choice.hpp"
#include "client/reload.hpp"
#include "live/grid/agent_plan.hpp"
#include "plugins/load.hpp"

namespace gridq::cli {
namespace {

struct JoinOptions {
  GridChoice grid;
  std::string file;
  std::vector<std::string> settings;
};

void join_as_resource(const JoinOptions& options, live::Access access) {
  const live::StateFolder state = options.grid.state();
  const std::filesystem::path kept = state.resource_access(access.name);
  access.settings = options.settings;
  live::plan_invited(access, kept,
                     plugins::load_invited(access.config, kept, state.plugins()).names);
  const bool runs = state.pid_of(access.name).has_value();
  if (runs && !(std::filesystem::exists(kept) &&
                live::Access::load(kept).keys.public_key == access.keys.public_key)) {
    throw InputError(fmt::format("{} is running here; run `gridq down` first", access.name));
  }
  if (runs) {
    access.save(kept);
    reload(options.grid, {access.name});
    return;
  }
  Client{access, false}.greet();
  live::make_private_folder(kept.parent_path());
  access.save(kept);
  live::start_detached(state, {{kept, access.name}});
  fmt::print(stderr,
             "This machine now runs jobs as {}. `gridq down` stops that, and `gridq up --detach` "
             "resumes it.\n",
             access.name);
}

ExitCode join(const JoinOptions& options) {
  const auto access = live::Access::parse(read_file(options.file, largest_config), options.file);
  live::make_private_folder(options.grid.state().path());
  if (access.role == Role::resource) {
    join_as_resource(options, access);
    return ExitCode::success;
  }
  Client{access, false}.greet();
  access.save(options.grid.state().client_access());
  fmt::print(stderr, "Jobs from here now go to {} as {}'s.\n", printable(access.broker),
             printable(access.name));
  return ExitCode::success;
}

}  // namespace

Action declare_join(Flags& flags) {
  auto options = std::make_shared<JoinOptions>();
  flags.option("file", "FILE", options->file, "An access file from `gridq invite`");
  flags.require("file");
  flags.option("--set", "KEY=VALUE", options->settings,
               "A key of this resource, such as cores=4 or gpus=1");
  declare_dir(flags, options->grid);
  return [options] { return join(*options); };
}

}  // namespace gridq::cli
