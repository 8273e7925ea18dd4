#include <fmt/core.h>

#include "agents/learning/knowledge.hpp"
#include "base/files.hpp"
#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/grid_choice.hpp"

namespace gridq::cli {
namespace {

struct LearnedOptions {
  GridChoice grid;
  std::string which;
  bool json = false;
};

std::string as_asked(const LearnedOptions& options, const std::string& text) {
  return options.json ? gridq::to_text(parse_learned(text)) : describe_learned(text);
}

ExitCode learned(const LearnedOptions& options) {
  if (options.which.empty()) {
    const auto state = options.grid.connect()->ask<LearnedState>(GetLearned{});
    fmt::print("{}", as_asked(options, state.text));
    return ExitCode::success;
  }
  constexpr Bytes largest_state{256'000'000};
  const std::filesystem::path file = is_agent_name(options.which)
                                         ? options.grid.state().learned_of(options.which)
                                         : std::filesystem::path{options.which};
  const std::string text = read_file(file, largest_state);
  try {
    fmt::print("{}", as_asked(options, text));
  } catch (const InputError& error) {
    throw InputError(Origin{file}, error.what());
  }
  return ExitCode::success;
}

}  // namespace

Action declare_learned(Flags& flags) {
  auto options = std::make_shared<LearnedOptions>();
  flags.option("agent", "AGENT|FILE", options->which,
               "An agent of this machine, or a saved state; by default the running broker");
  flags.flag("--json", options->json, "Print the state in its own format");
  declare_dir(flags, options->grid);
  return [options] { return learned(*options); };
}

}  // namespace gridq::cli
