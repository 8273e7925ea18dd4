// Waiting for jobs to end, with a progress bar, and saying how they did.
#pragma once

#include "cli/command_line.hpp"
#include "client/selection.hpp"

namespace gridq::cli {

ExitCode exit_code_of(const Counts& counts);

/// Throws Interrupted on Ctrl-C.
Counts await_all(Client& client, const std::vector<Selected>& selected);

/// The totals and the first failures, with the commands that go on from there.
void report_outcome(Client& client, const std::vector<Selected>& selected, const Counts& counts);

/// For the command that submitted the job: waits, collects outputs into `home`, and reports.
/// Ctrl-C cancels the job.
ExitCode see_through(Client& client, JobId job, const std::filesystem::path& home);

ExitCode cancel_after_interrupt(Client& client, JobId job);

}  // namespace gridq::cli
