#include <fmt/format.h>

#include "cli/grid_flags.hpp"
#include "cli/jobs/awaiting.hpp"
#include "cli/verbs.hpp"
#include "client/outcomes.hpp"

namespace gridq::cli {
namespace {

ExitCode wait(const Selection& selection) {
  const auto client = selection.grid.connect();
  const std::vector<Selected> selected = selection.resolve(*client, Selection::Use::await);
  client->catch_interrupts();
  try {
    const Counts counts = await_all(*client, selected);
    report_outcome(*client, selected, counts);
    const auto held =
        std::ranges::find_if(selected, [](const Selected& one) { return one.job.holds_outputs; });
    if (held != selected.end() && counts.completed > 0) {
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
  auto selection = std::make_shared<Selection>();
  declare(flags, *selection, "all");
  return [selection] { return wait(*selection); };
}

}  // namespace gridq::cli
