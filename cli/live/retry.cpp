#include <fmt/core.h>

#include "cli/live/awaiting.hpp"
#include "cli/live/job_options.hpp"
#include "cli/live/verbs.hpp"
#include "live/system/machine.hpp"

namespace gridq::cli {
namespace {

struct Options {
  Selection selection;
  bool wait = false;
};

ExitCode retry(const Options& options) {
  const auto client = options.selection.grid.connect_or_start();
  std::vector<JobId> jobs;
  for (const Selected& one : options.selection.resolve(*client, Selection::Use::change)) {
    const auto accepted = client->ask<Accepted>(Retry{live::random_token(), one.target()});
    if (accepted.job != JobId{}) {
      print_warnings(accepted);
      fmt::print("{}\n", label_of(accepted.job));
      jobs.push_back(accepted.job);
    }
  }
  std::fflush(stdout);
  if (jobs.empty()) {
    fmt::print(stderr, "No task there has failed, expired or been cancelled.\n");
  }
  ExitCode worst = ExitCode::success;
  client->catch_interrupts();
  for (const JobId job : options.wait ? jobs : std::vector<JobId>{}) {
    const ExitCode code = worst == ExitCode::interrupted ? cancel_after_interrupt(*client, job)
                                                         : see_through(*client, job, ".");
    worst = std::max(worst, code);
  }
  return worst;
}

}  // namespace

Action declare_retry(Flags& flags) {
  auto options = std::make_shared<Options>();
  options->selection.declare(flags);
  flags.flag("--wait", options->wait, "Wait for the new jobs; Ctrl-C then cancels them");
  return [options] { return retry(*options); };
}

}  // namespace gridq::cli
