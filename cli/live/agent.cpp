#include <fmt/core.h>

#include "agents/text/strings.hpp"
#include "cli/common/files.hpp"
#include "cli/live/grid_choice.hpp"
#include "cli/live/verbs.hpp"
#include "live/grid/agent_process.hpp"

namespace gridq::cli {
namespace {

struct AgentOptions {
  GridChoice grid;
  std::string file;
  std::string name;
  bool detached = false;
};

live::AgentPlan plan(const AgentOptions& options, const Policies& policies) {
  const std::string text = read_file(options.file, largest_config);
  if (live::Access::is_one(text)) {
    const auto access = live::Access::parse(text, options.file);
    if (access.role != Role::resource || access.name != options.name) {
      throw InputError(
          Origin{options.file},
          fmt::format("it admits the {} {}", to_text(access.role), printable(access.name)));
    }
    return live::plan_invited(access, std::filesystem::absolute(options.file), policies.names());
  }
  const live::StateFolder state = options.grid.state();
  const GridConfig config = load_live_config(options.file);
  const AgentConfig& agent = config.agent_named(options.name);
  state.remember(config.file);
  live::make_missing_keys(config, state);
  live::AgentPlan plan = live::plan_agent(config, agent, state);
  plan.config_text = as_utf8(text);
  return plan;
}

ExitCode agent(const AgentOptions& options) {
  const Policies policies;
  try {
    live::run_agent(plan(options, policies), options.grid.state(), policies, options.detached);
    return ExitCode::success;
  } catch (const live::Refused& refusal) {
    fmt::print(stderr, "gridq: {}\n", printable(refusal.what()));
    return ExitCode::refused;
  }
}

}  // namespace

Action declare_agent(Flags& flags) {
  auto options = std::make_shared<AgentOptions>();
  flags.option("config", "CONFIG", options->file, "The grid, or a resource's access file");
  flags.option("name", "NAME", options->name, "Which of its agents");
  flags.require("config");
  flags.require("name");
  flags.flag("--detached", options->detached,
             "Log to the state folder, and close stderr when ready");
  options->grid.declare_dir(flags);
  return [options] { return agent(*options); };
}

}  // namespace gridq::cli
