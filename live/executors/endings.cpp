#include "live/executors/endings.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstring>

#include "base/units.hpp"
#include "live/system/machine.hpp"
#include "live/system/spawn.hpp"

namespace gridq::live {

Ending ending_of(int status) {
  if (WIFEXITED(status)) {
    return {Ending::Kind::exited, WEXITSTATUS(status)};
  }
  const char* const name = ::sigabbrev_np(WTERMSIG(status));
  return {Ending::Kind::signalled, WTERMSIG(status),
          name != nullptr ? fmt::format("killed by SIG{}", name)
                          : fmt::format("killed by signal {}", WTERMSIG(status))};
}

Ending failed_launch(const std::string& resource, const std::runtime_error& error) {
  // As shells have it: 127 for a program that is not there, 126 for one that cannot run.
  const auto* const cause = dynamic_cast<const ProgramError*>(&error);
  const int code = cause == nullptr ? 0 : (cause->code().value() == ENOENT ? 127 : 126);
  return {Ending::Kind::launch_failed, code,
          fmt::format("on {} ({}): {}", resource, host_name(), error.what())};
}

Ending past_time_limit(const Command& command) {
  return {Ending::Kind::timed_out, 0,
          "ran past its time limit of " + gridq::to_text(command.time_limit)};
}

}  // namespace gridq::live
