#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/grid_flags.hpp"
#include "cli/jobs/awaiting.hpp"
#include "cli/verbs.hpp"
#include "client/outcomes.hpp"

namespace gridq::cli {
namespace {

struct WaitOptions {
  Selection selection;
  std::optional<Duration> timeout;
  bool json = false;
  bool quiet = false;
};

ExitCode wait(const WaitOptions& options) {
  const Selection& selection = options.selection;
  const auto client = selection.grid.connect();
  const std::vector<Selected> selected = selection.resolve(*client, Selection::Use::await);
  client->catch_interrupts();
  try {
    if (options.timeout && !end_within(*client, selected, *options.timeout)) {
      fmt::print(stderr, "{}", options.quiet ? "" : "The time is up. The jobs go on.\n");
      return ExitCode::timed_out;
    }
    const Counts counts = await_all(*client, selected, options.quiet);
    auto json = nlohmann::ordered_json::object();
    const Telling telling{options.quiet, options.json ? &json : nullptr};
    report_outcome(*client, selected, counts, telling);
    if (options.json) {
      fmt::print("{}\n", json.dump(2));
    }
    const auto held =
        std::ranges::find_if(selected, [](const Selected& one) { return one.job.holds_outputs; });
    if (held != selected.end() && counts.completed > 0 && telling.in_words()) {
      fmt::print(stderr, "`gridq fetch {}` collects the outputs.\n", label_of(held->job.id));
    }
    return exit_code_of(counts);
  } catch (const Interrupted&) {
    fmt::print(
        stderr,
        "\nThe jobs go on. `gridq wait {0}{1}` waits again, and `gridq cancel {0}{1}` ends them.\n",
        selection.words.empty() ? "all" : fmt::format("{}", fmt::join(selection.words, " ")),
        selection.all_users ? " --all-users" : "");
    return ExitCode::interrupted;
  }
}

}  // namespace

Action declare_wait(Flags& flags) {
  auto options = std::make_shared<WaitOptions>();
  declare(flags, options->selection, "all");
  flags.quantity("--timeout", "TIME", options->timeout,
                 "Stop waiting after this long, with the exit code 124");
  flags.flag("--json", options->json, "Print the totals and the first failures as JSON");
  flags.flag("-q,--quiet", options->quiet, "Print nothing; the exit code tells");
  return [options] { return wait(*options); };
}

}  // namespace gridq::cli
