#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/descriptions.hpp"
#include "client/transfer.hpp"

namespace gridq::cli {

Action declare_logs(Flags& flags) {
  struct LogsOptions {
    Selection selection;
    bool follow = false;
    std::uint32_t attempt = 0;
  };
  auto options = std::make_shared<LogsOptions>();
  declare(flags, options->selection, "last");
  flags.flag("-f,--follow", options->follow, "Go on until the tasks have ended");
  flags.integer("--attempt", options->attempt, 1U, 1'000'000U,
                "Of this attempt, as `show` numbers them (the latest)");
  return [options] {
    const auto client = options->selection.grid.connect();
    for (const Selected& one : options->selection.resolve(*client)) {
      if (options->attempt > 0) {
        require_attempt(*client, one, options->attempt);
      }
      one.each_task([&](TaskId task) { relay(*client, task, options->follow, options->attempt); });
    }
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
