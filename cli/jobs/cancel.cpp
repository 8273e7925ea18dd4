#include <fmt/core.h>

#include "cli/common/words.hpp"
#include "cli/live/selection.hpp"
#include "cli/live/verbs.hpp"

namespace gridq::cli {

Action declare_cancel(Flags& flags) {
  auto selection = std::make_shared<Selection>();
  selection->declare(flags);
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
