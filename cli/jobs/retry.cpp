#include <fmt/core.h>

#include <map>

#include "cli/grid_flags.hpp"
#include "cli/jobs/awaiting.hpp"
#include "cli/verbs.hpp"
#include "client/job_options.hpp"
#include "live/system/machine.hpp"

namespace gridq::cli {
namespace {

struct RetryOptions {
  Selection selection;
  bool wait = false;
};

ExitCode retry(const RetryOptions& options) {
  const auto client = options.selection.grid.connect_or_start();
  std::vector<Selected> selected = options.selection.resolve(*client, Selection::Use::change);
  std::ranges::stable_sort(selected, {}, [](const Selected& one) { return one.job.id; });
  std::vector<JobId> jobs;
  std::multimap<JobId, JobId> retries;
  for (const Selected& one : selected) {
    Retry request{live::random_token(), one.target()};
    for (const JobId other : one.job.terms.after) {
      for (auto [retry, end] = retries.equal_range(other); retry != end; ++retry) {
        request.replacements.push_back({other, retry->second});
      }
    }
    const auto accepted = client->ask<Accepted>(std::move(request));
    if (accepted.job != JobId{}) {
      print_warnings(accepted);
      fmt::print("{}\n", label_of(accepted.job));
      jobs.push_back(accepted.job);
      retries.emplace(one.job.id, accepted.job);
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
  auto options = std::make_shared<RetryOptions>();
  declare(flags, options->selection);
  flags.flag("--wait", options->wait, "Wait for the new jobs; Ctrl-C then cancels them");
  return [options] { return retry(*options); };
}

}  // namespace gridq::cli
