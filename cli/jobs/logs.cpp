#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/selection.hpp"
#include "client/transfer.hpp"

namespace gridq::cli {

Action declare_logs(Flags& flags) {
  struct LogsOptions {
    Selection selection;
    bool follow = false;
  };
  auto options = std::make_shared<LogsOptions>();
  declare(flags, options->selection, "last");
  flags.flag("-f,--follow", options->follow, "Go on until the tasks have ended");
  return [options] {
    const auto client = options->selection.grid.connect();
    for (const Selected& one : options->selection.resolve(*client)) {
      one.each_task([&](TaskId task) { relay(*client, task, options->follow); });
    }
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
