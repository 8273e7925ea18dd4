// The process tree, as /proc shows it.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include <optional>
#include "messages/quantity.hpp"

namespace gridq::live {

std::vector<pid_t> threads_of(pid_t process);
std::vector<pid_t> all_processes();
/// Those that the process's main thread started or adopted.
std::vector<pid_t> direct_children(pid_t process);
/// The process and all its descendants.
std::vector<pid_t> tree_of(pid_t process);
/// Whether some thread in the tree is on a CPU or waiting for one.
bool tree_wants_cpu(pid_t process);
/// Whether some thread of the process is on a CPU, or waits for one, for a disk or for a SIGCONT.
bool is_at_work(pid_t process);
/// Empty if it has ended.
std::string program_name_of(pid_t process);
/// Those that it has open for writing, and that still have a name.
std::vector<std::filesystem::path> files_written_by(pid_t process);
/// A page that processes share counts for each of them.
Bytes resident_in(std::span<const pid_t> processes);
/// Slower and more exact. A shared page counts in part, and a file's pages, which the kernel can
/// drop, not at all.
Bytes unreclaimable_in(std::span<const pid_t> processes);
/// The number after `key` at the start of a line, as /proc and cgroups have them.
std::optional<std::uint64_t> number_after(std::string_view text, std::string_view key,
                                          int base = 10);
/// Whether it catches the signal, or blocks it to read it in its own time.
bool handles_signal(pid_t process, int signal);

/// Whether the process started with a variable whose NAME=VALUE begins like this.
bool has_variable(pid_t process, std::string_view start);
std::vector<pid_t> processes_with_variable(std::string_view start);

/// For a subreaper: asks all its descendants to end, kills those that have not after `grace`, and
/// returns when they are gone.
void end_descendants(Duration grace);

}  // namespace gridq::live
