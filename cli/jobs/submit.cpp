#include <fmt/core.h>

#include "cli/live/awaiting.hpp"
#include "cli/live/job_options.hpp"
#include "cli/live/verbs.hpp"

namespace gridq::cli {

Action declare_submit(Flags& flags) {
  struct SubmitOptions {
    JobOptions job;
    bool wait = false;
  };
  auto options = std::make_shared<SubmitOptions>();
  options->job.declare(flags);
  flags.flag("--wait", options->wait, "Wait for it; Ctrl-C then cancels it");
  return [options] {
    const auto [client, job, home] = submit(options->job);
    fmt::print("{}\n", label_of(job));
    std::fflush(stdout);
    return options->wait ? see_through(*client, job, home) : ExitCode::success;
  };
}

}  // namespace gridq::cli
