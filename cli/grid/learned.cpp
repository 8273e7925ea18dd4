#include "agents/learning/learned.hpp"

#include <fmt/core.h>

#include "cli/common/files.hpp"
#include "cli/live/grid_choice.hpp"
#include "cli/live/verbs.hpp"

namespace gridq::cli {
namespace {

struct LearnedOptions {
  GridChoice grid;
  std::string which;
  bool json = false;
};

ExitCode learned(const LearnedOptions& options) {
  constexpr Bytes largest_state{256'000'000};
  const std::filesystem::path file = is_agent_name(options.which)
                                         ? options.grid.state().learned_of(options.which)
                                         : std::filesystem::path{options.which};
  const std::string text = read_file(file, largest_state);
  try {
    fmt::print("{}", options.json ? gridq::to_text(parse_learned(text)) : describe_learned(text));
  } catch (const InputError& error) {
    throw InputError(Origin{file}, error.what());
  }
  return ExitCode::success;
}

}  // namespace

Action declare_learned(Flags& flags) {
  auto options = std::make_shared<LearnedOptions>();
  flags.option("agent", "AGENT|FILE", options->which, "An agent of this machine, or a saved state");
  flags.require("agent");
  flags.flag("--json", options->json, "Print the state in its own format");
  options->grid.declare_dir(flags);
  return [options] { return learned(*options); };
}

}  // namespace gridq::cli
