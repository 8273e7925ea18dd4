#include <fmt/core.h>

#include "base/words.hpp"
#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/selection.hpp"

namespace gridq::cli {

Action declare_cancel(Flags& flags) {
  auto selection = std::make_shared<Selection>();
  declare(flags, *selection);
  return [selection] {
    const auto client = selection->grid.connect();
    std::vector<Selected> selected = selection->resolve(*client, Selection::Use::change);
    std::uint64_t cancelled = 0;
    // The newest first, or each would start as the one before it is cancelled.
    for (; !selected.empty(); selected.pop_back()) {
      if (const Counts& counts = selected.back().job.counts; counts.ended() < counts.total()) {
        cancelled += client->ask<Done>(Cancel{selected.back().target()}).count;
      }
    }
    fmt::print(stderr, "Cancelled {}.\n", counted(cancelled, "task"));
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
