#include <fmt/core.h>

#include "base/files.hpp"
#include "base/strings.hpp"
#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/grid_choice.hpp"
#include "live/grid/agent_process.hpp"
#include "live/system/log.hpp"
#include "plugins/load.hpp"

namespace gridq::cli {
namespace {

struct AgentOptions {
  GridChoice grid;
  std::string file;
  std::string name;
  bool detached = false;
};

void log_fault(const std::string& problem) {
  live::log::warn("{}; a built-in policy stands in until the agent starts again", problem);
}

std::pair<live::AgentPlan, Policies> prepare(const AgentOptions& options,
                                             const live::AgentLife& life) {
  const live::StateFolder state = options.grid.state();
  const std::filesystem::path& file = life.file;
  const std::string& text = life.text;
  if (live::Access::is_one(text)) {
    const auto access = live::Access::parse(text, options.file);
    if (access.role != Role::resource || access.name != options.name) {
      throw InputError(
          Origin{options.file},
          fmt::format("it admits the {} {}", to_text(access.role), printable(access.name)));
    }
    const auto [policies, names] =
        plugins::load_invited(access.config, file, state.plugins(), log_fault);
    return {live::plan_invited(access, file, names), policies};
  }
  const GridConfig config = parse_live_config(text, file);
  const AgentConfig& agent = config.agent_named(options.name);
  state.remember(config.file);
  live::make_missing_keys(config, state);
  live::AgentPlan plan = live::plan_agent(config, agent, state);
  plan.config_text = as_utf8(text);
  return {std::move(plan), plugins::load(text, file, {}, log_fault).policies};
}

ExitCode agent(const AgentOptions& options) {
  live::AgentLife life = live::take_restart().value_or(live::AgentLife{});
  life.file = std::filesystem::absolute(options.file).lexically_normal();
  life.detached = options.detached;
  std::pair<live::AgentPlan, Policies> prepared;
  auto& [plan, policies] = prepared;
  try {
    life.text = life.problem.empty() ? read_file(options.file, largest_config) : life.proven_text;
    prepared = prepare(options, life);
    // Links get theirs only as they come up, too late to report one that cannot start.
    policies.sharings.make(plan.settings.policy.sharing,
                           {plan.settings, plan.settings.allocation, Random{1}});
  } catch (const std::exception& error) {
    live::fall_back(options.grid.state(), options.name, life, error);
    throw;
  }

  try {
    live::run_agent(std::move(plan), options.grid.state(), policies, std::move(life));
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
  declare_dir(flags, options->grid);
  return [options] { return agent(*options); };
}

}  // namespace gridq::cli
