#include <fmt/core.h>

#include <map>

#include "cli/grid_flags.hpp"
#include "cli/jobs/awaiting.hpp"
#include "cli/verbs.hpp"
#include "client/job_options.hpp"
#include "client/retries.hpp"

namespace gridq::cli {
namespace {

struct RetryOptions {
  Selection selection;
  bool wait = false;
};

ExitCode retry(const RetryOptions& options) {
  const auto client = options.selection.grid.connect_or_start();
  std::vector<JobId> jobs;
  retry_jobs(*client, options.selection, [&](const Retried& one) {
    print_warnings(one.retry);
    const std::string job = label_of(one.retry.job);
    if (one.cause != Retried::Cause::follows) {
      fmt::print("{}\n", job);
    }
    if (one.cause != Retried::Cause::named) {
      const bool follows = one.cause == Retried::Cause::follows;
      fmt::print(stderr, "Job {} {} as job {}.\n", label_of(one.original),
                 follows ? "comes after that, and runs again" : "has been retried already,", job);
    }
    jobs.push_back(one.retry.job);
  });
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
  auto options = std::make_shared<RetryOptions>();
  declare(flags, options->selection);
  flags.flag("--wait", options->wait, "Wait for the new jobs; Ctrl-C then cancels them");
  return [options] { return retry(*options); };
}

}  // namespace gridq::cli
