#include <fmt/core.h>

#include "base/files.hpp"
#include "base/words.hpp"
#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/grid_choice.hpp"
#include "live/grid/agent_plan.hpp"
#include "live/system/machine.hpp"

namespace gridq::cli {
namespace {

struct InitOptions {
  GridChoice grid;
  std::string file = "grid.toml";
  std::optional<Address> address;
  std::vector<std::string> hosts;
};

std::string starter_config(const InitOptions& options) {
  std::string text = fmt::format(R"(version = 1

[class.urgent]
deadline = "1min"

[class.bulk]
deadline = "12h"

[broker.main]
machine = "{0}"
# Where the other machines reach the broker. On 127.0.0.1, none can.
address = "{1}"

[resource.local]
machine = "{0}"
)",
                                 live::machine_name(),
                                 options.address.value_or(Address{"127.0.0.1", 7400}).text());
  for (const std::string& host : options.hosts) {
    const std::string checked = Address::parse(host + ":1").host;
    const std::string name = checked.substr(0, checked.find('.'));
    text += fmt::format("\n[resource.{}]\nmachine = \"{}\"\n", name, checked);
  }
  return text;
}

ExitCode init(const InitOptions& options) {
  const bool exists = std::filesystem::exists(options.file);
  if (exists && (options.address || !options.hosts.empty())) {
    throw InputError(Origin{options.file},
                     "it exists, and --address and --host only shape a new file; edit it, and then "
                     "run `gridq init` without them");
  }
  if (!exists) {
    const std::string text = starter_config(options);
    parse_config(text, options.file, {}, {});
    write_file(options.file, text);
  }
  const GridConfig config = load_live_config(options.file);
  const live::StateFolder state = options.grid.state();
  const std::size_t made = live::make_missing_keys(config, state);
  fmt::print(stderr,
             "{} {}, and made {} of keys in {}.\nStart this machine's agents with `gridq up "
             "{} --detach`.\n",
             exists ? "Kept" : "Wrote", options.file, counted(made, "pair"),
             live::key_folder_of(config, state).path().string(), options.file);
  return ExitCode::success;
}

}  // namespace

Action declare_init(Flags& flags) {
  auto options = std::make_shared<InitOptions>();
  flags.option("config", "CONFIG", options->file,
               "The file to write (grid.toml). One that exists only gets its missing keys");
  flags.option(
      "--address", "HOST:PORT", "Where other machines reach the broker (127.0.0.1:7400)",
      [&address = options->address](const std::string& text) { address = Address::parse(text); });
  flags.option("--host", "NAME", options->hosts,
               "Add a resource on the machine with this host name");
  declare_dir(flags, options->grid);
  return [options] { return init(*options); };
}

}  // namespace gridq::cli
