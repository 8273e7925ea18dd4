#include <fmt/core.h>

#include "cli/common/words.hpp"
#include "cli/live/grid_choice.hpp"
#include "cli/live/verbs.hpp"

namespace gridq::cli {

Action declare_down(Flags& flags) {
  auto grid = std::make_shared<GridChoice>();
  grid->declare_dir(flags);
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
