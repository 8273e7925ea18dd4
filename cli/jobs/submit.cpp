#include <fmt/core.h>

#include "cli/jobs/awaiting.hpp"
#include "cli/jobs/job_flags.hpp"
#include "cli/verbs.hpp"
#include "client/job_options.hpp"

namespace gridq::cli {

Action declare_submit(Flags& flags) {
  struct SubmitOptions {
    JobOptions job;
    bool wait = false;
  };
  auto options = std::make_shared<SubmitOptions>();
  declare(flags, options->job);
  flags.flag("--wait", options->wait, "Wait for it; Ctrl-C then cancels it");
  return [options] {
    const auto [client, job, home] = submit(options->job);
    fmt::print("{}\n", label_of(job));
    std::fflush(stdout);
    return options->wait ? see_through(*client, job, home) : ExitCode::success;
  };
}

}  // namespace gridq::cli
