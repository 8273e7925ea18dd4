#include "cli/jobs/awaiting.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/progress_bar.hpp"
#include "base/strings.hpp"
#include "base/words.hpp"
#include "client/failures.hpp"
#include "client/forecasts.hpp"
#include "client/outcomes.hpp"
#include "client/transfer.hpp"

namespace gridq::cli {
namespace {

constexpr std::size_t failures_shown = 3;
constexpr Duration between_forecasts{1};

/// Such as ", ends in 40s, at risk": of the one that ends last, or that has no time.
std::string outlook_of(Client& client, std::span<const Selected> awaited) {
  constexpr std::size_t most_asked = 8;
  EndForecast last;
  bool at_risk = false;
  for (const Selected& one : awaited.last(std::min(awaited.size(), most_asked))) {
    for (const JobInfo& job :
         client.ask<Found>(Find{one.job.id, one.job.id, false, true, true}).jobs) {
      at_risk = at_risk || job.forecast.at_risk;
      last = std::max(last, job.forecast, [](const EndForecast& a, const EndForecast& b) {
        return std::pair{a.basis > EndForecast::Basis::rough, a.end} <
               std::pair{b.basis > EndForecast::Basis::rough, b.end};
      });
    }
  }
  last.at_risk = at_risk;
  const std::string end = end_text(last);
  return fmt::format("{}{}{}{}{}", end.empty() ? "" : ", ", last.has_times() ? "ends " : "", end,
                     at_risk ? ", " : "", risk_text(last));
}

}  // namespace

ExitCode exit_code_of(const Counts& counts) {
  if (counts.failed > 0) {
    return ExitCode::failed;
  }
  return counts.unsuccessful() > 0 ? ExitCode::cancelled : ExitCode::success;
}

Counts await_all(Client& client, const std::vector<Selected>& selected, bool quiet) {
  std::uint64_t total = 0;
  for (const Selected& one : selected) {
    for (const TaskRange range : one.ranges()) {
      total += range.size();
    }
  }
  ProgressBar bar;
  const bool is_shown = !quiet && bar.is_seen();
  Counts done;
  for (const Selected& one : selected) {
    Counts counts = one.tasks == all_tasks ? one.job.counts : Counts{.waiting = 1};
    while (counts.ended() < counts.total()) {
      const Counts so_far = done + counts;
      if (is_shown) {
        bar.show(static_cast<double>(so_far.ended()) / static_cast<double>(total),
                 fmt::format("{} of {} tasks{}{}", so_far.ended(), total,
                             so_far.failed > 0 ? fmt::format(", {} failed", so_far.failed) : "",
                             outlook_of(client, {&one, &selected.back() + 1})));
      }
      counts = client.ask<Counts>(
          Watch{one.target(), counts.ended(), is_shown ? between_forecasts : Duration{}});
    }
    done = done + counts;
  }
  return done;
}

void report_outcome(Client& client, const std::vector<Selected>& selected, const Counts& counts,
                    const Telling& telling) {
  if (telling.json != nullptr) {
    telling.json->update(outcome_json(client, selected, counts));
  }
  if (!telling.in_words() || counts.total() == 0) {
    return;
  }
  fmt::print(stderr, "{}\n", describe(counts));
  const std::vector<FailedTask> failures = first_failures(client, selected, counts, failures_shown);
  for (const FailedTask& failure : failures) {
    fmt::print(stderr, "{}", failure_text(failure));
  }
  if (!failures.empty()) {
    fmt::print(stderr,
               "See them with `gridq jobs {0} --tasks` and `gridq logs`; run them again with "
               "`gridq retry {0}`.\n",
               failures.front().of->label());
  }
}

ExitCode see_through(Client& client, JobId job, const std::filesystem::path& home,
                     const Telling& telling) {
  try {
    const std::vector selected{select_job(client, job)};
    const Counts counts = await_all(client, selected, telling.quiet);
    const bool has_outputs = selected.front().job.holds_outputs;
    const std::size_t files = has_outputs ? fetch_outputs(client, job, home) : 0;
    if (has_outputs && telling.in_words()) {
      fmt::print(stderr, "Fetched {} into {}\n", counted(files, "file"),
                 printable(std::filesystem::canonical(home).native()));
    }
    report_outcome(client, selected, counts, telling);
    return exit_code_of(counts);
  } catch (const Interrupted&) {
    return cancel_after_interrupt(client, job);
  }
}

ExitCode cancel_after_interrupt(Client& client, JobId job) {
  try {
    client.ask<Done>(Cancel{{job}});
    const JobInfo info = select_job(client, job).job;
    fmt::print(stderr, "\nCancelled job {0}: {1}. `gridq retry {0}` runs what is left.\n",
               label_of(job), describe(info.counts));
    if (info.holds_outputs && info.counts.completed > 0) {
      fmt::print(stderr, "`gridq fetch {}` collects the outputs so far.\n", label_of(job));
    }
  } catch (const Interrupted&) {
    fmt::print(stderr, "\nJob {0} may still run; `gridq cancel {0}` ends it.\n", label_of(job));
  }
  return ExitCode::interrupted;
}

}  // namespace gridq::cli
