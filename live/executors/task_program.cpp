#include "live/executors/task_program.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "live/files/paths.hpp"
#include "live/system/processes.hpp"
#include "live/system/spawn.hpp"

namespace gridq::live {
namespace {

fs::path script_path(const Command& command, const fs::path& private_folder) {
  return script_folder(private_folder) / fs::path{command.arguments.front()}.filename();
}

}  // namespace

fs::path script_folder(const fs::path& private_folder) {
  return private_folder.native() + ".script";
}

void write_script(const Command& command, const fs::path& private_folder) {
  if (!command.script.empty() && !command.arguments.empty()) {
    fs::create_directories(script_folder(private_folder));
    File{script_path(command, private_folder), O_WRONLY | O_CREAT | O_TRUNC, 0700}.write(
        command.script);
  }
}

std::vector<std::string> arguments_to_run(const Command& command, const fs::path& private_folder) {
  std::vector<std::string> arguments = command.arguments;
  if (!command.script.empty() && !arguments.empty()) {
    arguments.front() = script_path(command, private_folder);
  }
  // A container's runtime does not fall back to a shell.
  if (!command.script.empty() && !command.script.starts_with("#!")) {
    arguments.insert(arguments.begin(), "/bin/sh");
  }
  return arguments;
}

File take_stdin(const Command& command, const fs::path& private_folder) {
  if (!command.has_stdin) {
    return {};
  }
  const fs::path path = private_folder / stdin_name;
  File input{path, O_RDONLY};
  ::unlink(path.c_str());
  return input;
}

std::optional<int> signal_named(std::string_view name) {
  for (int signal = 1; signal < SIGRTMIN; ++signal) {
    if (const char* const known = ::sigabbrev_np(signal); known != nullptr && name == known) {
      return signal;
    }
  }
  return std::nullopt;
}

std::string own_program_variable() { return "GRIDQ_OWN_PROGRAM=" + gridq_program().native(); }

void send_signal(std::string_view name, std::span<const pid_t> processes) {
  const std::optional<int> signal = signal_named(name);
  if (!signal || processes.empty()) {
    return;
  }
  std::vector<pid_t> warned;
  std::ranges::copy_if(processes, std::back_inserter(warned),
                       [&](pid_t process) { return handles_signal(process, *signal); });
  for (const pid_t process : warned.empty() ? processes.first(1) : warned) {
    ::kill(process, *signal);
  }
}

}  // namespace gridq::live
