#include <fmt/core.h>

#include "base/strings.hpp"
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
        std::ranges::count_if(agents, [](const auto& agent) { return agent.pid > 0; });
    live::stop_agents(agents);
    fmt::print(stderr, "Stopped {}.\n", counted(running, "agent"));
    for (const live::LocalAgent& agent : agents) {
      if (agent.elsewhere || agent.pid.value_or(1) <= 0) {
        fmt::print(stderr, "{} runs on {}; `gridq down` there stops it.\n", agent.name,
                   printable(agent.elsewhere.value_or("another host or container")));
      }
    }
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
