// Waiting for jobs to end, with a progress bar, and saying how they did.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/command_line.hpp"
#include "client/selection.hpp"

namespace gridq::cli {

/// How an outcome is told, if not in words.
struct Telling {
  bool quiet = false;
  /// It is added to this, unless that is null.
  nlohmann::ordered_json* json = nullptr;

  bool in_words() const { return !quiet && json == nullptr; }
};

ExitCode exit_code_of(const Counts& counts);

/// Throws Interrupted on Ctrl-C.
Counts await_all(Client& client, const std::vector<Selected>& selected, bool quiet = false);

/// The totals and the first failures, with the commands that go on from there.
void report_outcome(Client& client, const std::vector<Selected>& selected, const Counts& counts,
                    const Telling& telling = {});

/// For the command that submitted the job: waits, collects outputs into `home`, and reports.
/// Ctrl-C cancels the job.
ExitCode see_through(Client& client, JobId job, const std::filesystem::path& home,
                     const Telling& telling = {});

ExitCode cancel_after_interrupt(Client& client, JobId job);

}  // namespace gridq::cli
