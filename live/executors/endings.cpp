#include "live/executors/endings.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>

#include <csignal>
#include "base/units.hpp"
#include "live/system/machine.hpp"
#include "live/system/program_faults.hpp"
#include "live/system/spawn.hpp"

namespace gridq::live {
namespace {

/// A file that the job is known to have left unfinished: one of its outputs, or any in its folder
/// on which it was still at work. An idle daemon's log is not that.
std::optional<fs::path> file_cut_short(const Leftovers& leftovers, const Command& command,
                                       const fs::path& folder) {
  for (const fs::path& file : leftovers.files) {
    std::error_code gone;
    const auto holds_it = [&](const std::string& output) {
      const fs::path place = fs::canonical(folder / output, gone);
      return !gone && std::ranges::mismatch(place, file).in1 == place.end();
    };
    const std::optional<fs::path> inside =
        inside_path(file.lexically_relative(fs::canonical(folder, gone)));
    if (std::ranges::any_of(command.outputs, holds_it) ||
        (inside && NamedPaths::with_globs(command.outputs).holds(*inside)) ||
        (leftovers.were_at_work && holds_it("."))) {
      return file;
    }
  }
  return std::nullopt;
}

}  // namespace

Ending ending_of(int status) {
  if (WIFEXITED(status)) {
    return {Ending::Kind::exited, WEXITSTATUS(status)};
  }
  const char* const name = ::sigabbrev_np(WTERMSIG(status));
  return {Ending::Kind::signalled, WTERMSIG(status),
          name != nullptr ? fmt::format("killed by SIG{}", name)
                          : fmt::format("killed by signal {}", WTERMSIG(status))};
}

Ending ending_of(const ProcessTrees::Exit& exit, const Command& command, const fs::path& folder,
                 JobOutput& output) {
  Ending ending = ending_of(exit.status);
  // After `#!/usr/bin/env`, it is `env` that fails, and it names no remedy.
  if (ending.kind == Ending::Kind::exited && ending.code == 127 && !command.arguments.empty() &&
      has_dos_shebang(folder / command.arguments.front())) {
    output.note(dos_shebang_remedy(command.arguments.front()));
  }
  if (exit.leftovers.programs.empty()) {
    return ending;
  }
  const std::string killed = fmt::format("killed {}, which outlasted the command",
                                         fmt::join(exit.leftovers.programs, ", "));
  constexpr std::string_view remedy = "have the command wait for what it starts, or end it";
  if (const auto file = file_cut_short(exit.leftovers, command, folder);
      file && ending.succeeded()) {
    return {
        Ending::Kind::files_failed, 0,
        fmt::format("{} and was still writing {}; {}", killed, file->filename().string(), remedy)};
  }
  output.note(fmt::format("{}; {}", killed, remedy));
  if (ending.succeeded()) {
    ending.detail = killed;
  }
  return ending;
}

Ending failed_launch(const std::string& resource, const std::runtime_error& error) {
  // As shells have it: 127 for a program that is not there, 126 for one that cannot run.
  const auto* const cause = dynamic_cast<const ProgramError*>(&error);
  const int code = cause == nullptr ? 0 : (cause->code().value() == ENOENT ? 127 : 126);
  return {Ending::Kind::launch_failed, code,
          fmt::format("on {} ({}): {}", resource, host_name(), error.what())};
}

Ending failed_launch(const std::string& resource, const std::runtime_error& error,
                     const Command& command) {
  Ending ending = failed_launch(resource, error);
  if (ending.code == 127 && command.folder.empty() && command.image.empty() &&
      command.script.empty()) {
    const fs::path program{command.arguments.front()};
    const bool is_staged = std::ranges::any_of(command.inputs, [&](const fs::path& input) {
      return !program.lexically_normal()
                  .lexically_relative(input.lexically_normal())
                  .native()
                  .starts_with("..");
    });
    if (program.is_relative() && program.has_parent_path() && !is_staged) {
      ending.detail += "; it runs in a private folder, so add --input " + program.string();
    }
  }
  return ending;
}

Ending past_memory_limit(const Command& command) {
  return {Ending::Kind::signalled, SIGKILL,
          "killed at its memory limit of " + gridq::to_text(command.memory_limit)};
}

Ending past_time_limit(const Command& command) {
  return {Ending::Kind::timed_out, 0,
          "ran past its time limit of " + gridq::to_text(command.time_limit)};
}

}  // namespace gridq::live
