#include <fmt/format.h>

#include "base/files.hpp"
#include "base/strings.hpp"
#include "cli/verbs.hpp"
#include "live/grid/agent_process.hpp"
#include "live/system/log.hpp"
#include "live/system/machine.hpp"
#include "plugins/load.hpp"

namespace gridq::cli {
namespace {

/// A worker keeps nothing from one life to the next.
struct ScratchState {
  live::StateFolder state;

  explicit ScratchState(const std::filesystem::path& parent)
      : state(parent / ("gridq-" + live::random_token().substr(0, 8))) {
    live::make_private_folder(state.path());
  }
  ScratchState(const ScratchState&) = delete;
  ScratchState& operator=(const ScratchState&) = delete;
  ~ScratchState() { live::remove_tree(state.path()); }
};

ExitCode work(const std::string& file, const std::string& parent) {
  const auto access = live::Access::load(file == "-" ? "/dev/stdin" : file);
  if (!access.worker) {
    throw InputError(Origin{file}, "no pool has made this access file; use `gridq join` for it");
  }
  const auto [policies, names] = plugins::load_invited(
      access.config, access.worker->config_file, live::StateFolder{""}.plugins(),
      [](const std::string& problem) { live::log::warn("{}", problem); });
  live::AgentPlan plan = live::plan_worker(access, names);
  const ScratchState scratch{parent.empty() ? std::filesystem::temp_directory_path()
                                            : std::filesystem::absolute(parent)};
  try {
    live::run_agent(std::move(plan), scratch.state, policies, {});
  } catch (const live::Refused&) {
    // That is how its pool tells it to leave.
  }
  return ExitCode::success;
}

}  // namespace

Action declare_worker(Flags& flags) {
  auto file = std::make_shared<std::string>();
  auto parent = std::make_shared<std::string>();
  flags.option("file", "FILE", *file, "The access file that the pool has made, or - for stdin");
  flags.require("file");
  flags.option("--scratch", "DIR", *parent, "Where it keeps its tasks' files ($TMPDIR)");
  return [file, parent] { return work(*file, *parent); };
}

}  // namespace gridq::cli
