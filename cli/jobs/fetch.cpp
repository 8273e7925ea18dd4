#include <fmt/core.h>

#include "base/words.hpp"
#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/selection.hpp"
#include "client/transfer.hpp"

namespace gridq::cli {

Action declare_fetch(Flags& flags) {
  struct FetchOptions {
    Selection selection;
    std::string out = ".";
  };
  auto options = std::make_shared<FetchOptions>();
  declare(flags, options->selection, "last");
  flags.option("--out", "DIR", options->out, "Where to put them (here)");
  return [options] {
    const auto client = options->selection.grid.connect();
    std::size_t files = 0;
    for (const Selected& one : options->selection.resolve(*client)) {
      files += one.job.holds_outputs ? fetch_outputs(*client, one.job.id, options->out) : 0;
      if (const Counts& counts = one.job.counts; counts.ended() < counts.total()) {
        fmt::print(stderr, "Job {} has not ended; more may come.\n", label_of(one.job.id));
      }
    }
    fmt::print(stderr, "Fetched {}.\n", counted(files, "file"));
    return ExitCode::success;
  };
}

}  // namespace gridq::cli
