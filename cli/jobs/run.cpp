#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "base/strings.hpp"
#include "cli/jobs/awaiting.hpp"
#include "cli/jobs/job_flags.hpp"
#include "cli/verbs.hpp"
#include "client/forecasts.hpp"
#include "client/job_options.hpp"
#include "client/outcomes.hpp"
#include "client/transfer.hpp"

namespace gridq::cli {
namespace {

/// Adds nothing to a command's own output unless the command never had its say.
ExitCode pass_on_ending(const TaskRecord& record) {
  if (record.ending.kind != Ending::Kind::exited) {
    const std::string ending = describe_ending(record);
    fmt::print(stderr, "gridq: job {} {}{}\n", label_of(record.job), to_text(record.state),
               ending.empty() ? "" : ": " + printable(ending));
  }
  if (record.state > TaskState::failed) {
    return ExitCode::cancelled;
  }
  return static_cast<ExitCode>(
      exit_code_of(record).value_or(static_cast<int>(ExitCode::run_error)));
}

ExitCode follow(Client& client, JobId job, const std::filesystem::path& home) {
  const Selected selected = select_job(client, job);
  selected.each_task([&](TaskId task) { relay(client, task, true); });
  if (selected.job.holds_outputs) {
    fetch_outputs(client, job, home);
  }
  if (!selected.job.is_array) {
    return pass_on_ending(client.ask<Explanation>(Explain{{job}}).record);
  }
  const Counts counts = select_job(client, job).job.counts;
  if (counts.unsuccessful() > 0) {
    report_outcome(client, {selected}, counts);
  }
  return exit_code_of(counts);
}

ExitCode run(const JobOptions& options) {
  const auto [client, accepted, needs, tasks, home] = submit(options);
  const JobId job = accepted.job;
  if (accepted.forecast.at_risk && ::isatty(STDERR_FILENO) != 0) {
    fmt::print(stderr, "gridq: {}\n", fmt::join(forecast_sentences(accepted.forecast, needs), " "));
  }
  // A closed pipe must end the job too, or `gridq run -- yes | head` would fill a disk.
  std::signal(SIGPIPE, SIG_IGN);
  try {
    return follow(*client, job, home);
  } catch (const Interrupted&) {
    return cancel_after_interrupt(*client, job);
  } catch (const std::system_error& error) {
    client->ask<Done>(Cancel{{job}});
    if (error.code() != std::errc::broken_pipe) {
      throw;
    }
    return static_cast<ExitCode>(128 + SIGPIPE);
  }
}

}  // namespace

Action declare_run(Flags& flags) {
  auto options = std::make_shared<JobOptions>();
  declare(flags, *options);
  return [options] { return run(*options); };
}

}  // namespace gridq::cli
