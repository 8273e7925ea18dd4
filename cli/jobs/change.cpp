// cancel, hold, release and edit.
#include <fmt/format.h>

#include "base/words.hpp"
#include "cli/grid_flags.hpp"
#include "cli/verbs.hpp"
#include "client/changes.hpp"

namespace gridq::cli {
namespace {

Action declare_change(Flags& flags, ChangeJobs::Action action, std::string_view done) {
  auto selection = std::make_shared<Selection>();
  declare(flags, *selection);
  return [selection, action, done] {
    const std::uint64_t tasks = change_jobs(*selection, {.action = action});
    fmt::print(stderr, "{} {}.\n", done, counted(tasks, "task"));
    return ExitCode::success;
  };
}

}  // namespace

Action declare_cancel(Flags& flags) {
  return declare_change(flags, ChangeJobs::Action::cancel, "Cancelled");
}

Action declare_hold(Flags& flags) {
  return declare_change(flags, ChangeJobs::Action::hold, "Held");
}

Action declare_release(Flags& flags) {
  return declare_change(flags, ChangeJobs::Action::release, "Released");
}

Action declare_edit(Flags& flags) {
  using Field = ChangeJobs::Field;
  struct EditOptions {
    Selection selection;
    Edit edit;
    std::vector<std::string> tags;
    bool front = false;
    bool no_front = false;
  };
  auto options = std::make_shared<EditOptions>();
  const auto field = [&](const char* name, const char* placeholder, Field which, const char* help) {
    flags.option(name, placeholder, help, [&edit = options->edit, which](const std::string& text) {
      edit.set(which, text);
    });
  };
  field("--deadline", "TIME", Field::deadline, "When it should be done, from now on, or none");
  field("--expire", "TIME", Field::expire, "When to give up on it, or none");
  field("--not-before", "TIME", Field::not_before, "When it may start, or none");
  field("--priority", "N", Field::priority, "Among its user's jobs, the highest goes first");
  field("--budget", "MONEY", Field::budget, "The most that it may cost in all, or none");
  field("--time-limit", "TIME", Field::time_limit, "For each task, also one that runs, or none");
  field("--max-running", "N", Field::max_running, "Run at most N of its tasks at once, or none");
  field("--cpus", "N", Field::cpus, "Cores for each task that has yet to start");
  field("--memory", "SIZE", Field::memory, "Memory for each of those, or none");
  field("--gpus", "N", Field::gpus, "GPUs for each of those");
  flags.option("--require", "TAG", options->tags, "In place of the tags that it requires, or none");
  flags.flag("--front", options->front, "Put it before the jobs of all users");
  flags.flag("--no-front", options->no_front, "Undo that");
  declare(flags, options->selection);

  return [options] {
    for (const std::string& tag : options->tags) {
      options->edit.set(Field::tags, tag);
    }
    if (options->front || options->no_front) {
      options->edit.set(Field::front, options->no_front ? "none" : "");
    }
    const std::uint64_t tasks = change_jobs(options->selection, options->edit.request());
    fmt::print(stderr, "Edited {}.\n", counted(tasks, "task"));
    return tasks > 0 ? ExitCode::success : ExitCode::failed;
  };
}

}  // namespace gridq::cli
