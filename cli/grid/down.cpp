#include <fmt/core.h>

#include "base/words.hpp"
#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/grid_choice.hpp"

namespace gridq::cli {

Action declare_down(Flags& flags) {
  auto grid = std::make_shared<GridChoice>();
  declare_dir(flags, *grid);
  return [grid] {
    const std::vector<live::LocalAgent> agents = grid->state().agents();
    const auto running =
        std::ranges::count_if(agents, [](const auto& agent) { return agent.pid.has_value(); });
    live::stop_agents(agents);
    fmt::print(stderr, "Stopped {}.\n", counted(running, "agent"));
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
