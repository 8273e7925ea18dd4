#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/descriptions.hpp"

namespace gridq::cli {

Action declare_show(Flags& flags) {
  struct ShowOptions {
    Selection selection;
    bool json = false;
  };
  auto options = std::make_shared<ShowOptions>();
  options->selection.forecasts = true;
  declare(flags, options->selection, "last");
  flags.flag("--json", options->json, "Print an object for each task");
  return [options] {
    const auto client = options->selection.grid.connect();
    std::string_view separator;
    for (const Selected& one : options->selection.resolve(*client)) {
      const auto show = [&](TaskId id) {
        const auto task = client->ask<Description>(Describe{id});
        fmt::print("{}", options->json
                             ? show_json(one, task).dump(2) + '\n'
                             : std::string{std::exchange(separator, "\n")} + show_text(one, task));
      };
      one.tasks == all_tasks ? show(task_to_show(*client, one)) : one.each_task(show);
    }
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
