#include "cli/jobs/awaiting.hpp"

#include <fmt/core.h>

#include "base/progress_bar.hpp"
#include "base/strings.hpp"
#include "base/words.hpp"
#include "client/outcomes.hpp"
#include "client/transfer.hpp"

namespace gridq::cli {
namespace {

constexpr int failures_shown = 3;

std::string last_words(Client& client, TaskId task) {
  const auto output = client.ask<Output>(Read{.task = task});
  const std::string_view said = trim(output.err);
  return output.more ? "" : printable(said.substr(said.rfind('\n') + 1).substr(0, 200));
}

void print_failure(Client& client, const JobInfo& job, const TaskRecord& record) {
  const std::string ending = describe_ending(record);
  const bool names_resource = ending.starts_with("on " + record.resource);
  fmt::print(stderr, "  {} {}{}{}\n", label_of(job, record.tasks), to_text(record.state),
             record.resource.empty() || names_resource ? "" : " on " + printable(record.resource),
             ending.empty() ? "" : ": " + printable(ending));
  if (const std::string words = last_words(client, {job.id, record.tasks.first}); !words.empty()) {
    fmt::print(stderr, "    {}\n", words);
  }
}

}  // namespace

ExitCode exit_code_of(const Counts& counts) {
  if (counts.failed > 0) {
    return ExitCode::failed;
  }
  return counts.unsuccessful() > 0 ? ExitCode::cancelled : ExitCode::success;
}

Counts await_all(Client& client, const std::vector<Selected>& selected) {
  std::uint64_t total = 0;
  for (const Selected& one : selected) {
    for (const TaskRange range : one.ranges()) {
      total += range.size();
    }
  }
  ProgressBar bar;
  Counts done;
  for (const Selected& one : selected) {
    Counts counts = one.tasks == all_tasks ? one.job.counts : Counts{.waiting = 1};
    while (counts.ended() < counts.total()) {
      const Counts so_far = done + counts;
      bar.show(static_cast<double>(so_far.ended()) / static_cast<double>(total),
               fmt::format("{} of {} tasks{}", so_far.ended(), total,
                           so_far.failed > 0 ? fmt::format(", {} failed", so_far.failed) : ""));
      counts = client.ask<Counts>(Watch{one.target(), counts.ended()});
    }
    done = done + counts;
  }
  return done;
}

void report_outcome(Client& client, const std::vector<Selected>& selected, const Counts& counts) {
  if (counts.total() > 0) {
    fmt::print(stderr, "{}\n", describe(counts));
  }
  int shown = 0;
  const Selected* first = nullptr;
  for (auto one = selected.begin();
       counts.unsuccessful() > 0 && one != selected.end() && shown < failures_shown; ++one) {
    client.each_record({one->target(), true}, [&](const TaskRecord& record) {
      if (record.state == TaskState::failed || counts.failed == 0) {
        print_failure(client, one->job, record);
        first = first != nullptr ? first : &*one;
        ++shown;
      }
      return shown < failures_shown;
    });
  }
  if (first != nullptr) {
    fmt::print(stderr,
               "See them with `gridq jobs {0} --tasks` and `gridq logs`; run them again with "
               "`gridq retry {0}`.\n",
               first->label());
  }
}

ExitCode see_through(Client& client, JobId job, const std::filesystem::path& home) {
  try {
    const std::vector selected{select_job(client, job)};
    const Counts counts = await_all(client, selected);
    if (selected.front().job.holds_outputs) {
      const std::size_t files = fetch_outputs(client, job, home);
      fmt::print(stderr, "Fetched {} into {}\n", counted(files, "file"),
                 printable(std::filesystem::canonical(home).native()));
    }
    report_outcome(client, selected, counts);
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
