// What a task's program is given besides its arguments: its script, its stdin, and its warning.
#pragma once

#include <span>

#include "live/system/file.hpp"
#include "messages/job.hpp"

namespace gridq::live {

/// It lies beside the task's private folder, so that the task's own files are all that is in that.
fs::path script_folder(const fs::path& private_folder);
/// If the command has a script.
void write_script(const Command& command, const fs::path& private_folder);
/// With the script's path first, if there is one.
std::vector<std::string> arguments_to_run(const Command& command, const fs::path& private_folder);

/// Closed if the command has none. It takes the file out of the folder.
File take_stdin(const Command& command, const fs::path& private_folder);

/// For a name without "SIG". Nothing if there is no such signal.
std::optional<int> signal_named(std::string_view name);
/// Sends it to those of a task's processes that handle it, since it would kill the others. If none
/// does, it goes to the first.
void send_signal(std::string_view name, std::span<const pid_t> processes);

/// For a command that relays signals, which it does by running this machine's gridq.
std::string own_program_variable();

}  // namespace gridq::live
