#include "live/system/processes.hpp"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/strings.hpp"
#include "live/system/file.hpp"

namespace gridq::live {
namespace {

std::vector<pid_t> numbered_entries(const std::string& folder) {
  std::vector<pid_t> numbers;
  std::error_code gone;
  for (fs::directory_iterator entry{folder, gone}, end; !gone && entry != end;
       entry.increment(gone)) {
    if (const auto number = parse_number<pid_t>(entry->path().filename().native())) {
      numbers.push_back(*number);
    }
  }
  return numbers;
}

void add_children(pid_t process, pid_t thread, std::vector<pid_t>& children) {
  const auto text =
      read_if_there(fmt::format("/proc/{}/task/{}/children", process, thread)).value_or("");
  for (const std::string_view word : split(text, ' ')) {
    if (const auto child = parse_number<pid_t>(word)) {
      children.push_back(*child);
    }
  }
}

/// The letter that `ps` shows; X if it is gone.
char thread_state(pid_t process, pid_t thread) {
  // The state follows the program's name, which is in brackets and may hold any.
  const auto stat =
      read_if_there(fmt::format("/proc/{}/task/{}/stat", process, thread)).value_or("");
  const std::size_t name_end = stat.rfind(')');
  return name_end != std::string::npos && name_end + 2 < stat.size() ? stat[name_end + 2] : 'X';
}

bool is_runnable(pid_t process, pid_t thread) { return thread_state(process, thread) == 'R'; }

void signal_descendants(int signal) {
  for (const pid_t process : tree_of(::getpid())) {
    if (process != ::getpid()) {
      ::kill(process, signal);
    }
  }
}

}  // namespace

std::vector<pid_t> all_processes() { return numbered_entries("/proc"); }

std::vector<pid_t> threads_of(pid_t process) {
  return numbered_entries(fmt::format("/proc/{}/task", process));
}

std::vector<pid_t> direct_children(pid_t process) {
  std::vector<pid_t> children;
  add_children(process, process, children);
  return children;
}

std::vector<pid_t> tree_of(pid_t process) {
  std::vector<pid_t> tree{process};
  for (std::size_t next = 0; next < tree.size(); ++next) {
    for (const pid_t thread : threads_of(tree[next])) {
      add_children(tree[next], thread, tree);
    }
  }
  return tree;
}

bool tree_wants_cpu(pid_t process) {
  return is_runnable(process, process) || std::ranges::any_of(tree_of(process), [](pid_t member) {
           return std::ranges::any_of(threads_of(member),
                                      [&](pid_t thread) { return is_runnable(member, thread); });
         });
}

bool is_at_work(pid_t process) {
  return std::ranges::any_of(threads_of(process), [&](pid_t thread) {
    const char state = thread_state(process, thread);
    return state == 'R' || state == 'D' || state == 'T';
  });
}

std::string program_name_of(pid_t process) {
  const std::string name = read_if_there(fmt::format("/proc/{}/comm", process)).value_or("");
  return thread_state(process, process) == 'Z' ? "" : std::string{trim(name)};
}

std::vector<fs::path> files_written_by(pid_t process) {
  std::vector<fs::path> files;
  for (const int descriptor : numbered_entries(fmt::format("/proc/{}/fd", process))) {
    const fs::path link = fmt::format("/proc/{}/fd/{}", process, descriptor);
    std::error_code gone;
    // The link's own mode says how the file was opened.
    const fs::perms mode = fs::symlink_status(link, gone).permissions();
    if ((mode & fs::perms::owner_write) != fs::perms::none && fs::is_regular_file(link, gone) &&
        fs::hard_link_count(link, gone) > 0) {
      files.push_back(fs::read_symlink(link, gone));
    }
  }
  return files;
}

Bytes resident_in(std::span<const pid_t> processes) {
  std::uint64_t pages = 0;
  for (const pid_t member : processes) {
    const std::string sizes = read_if_there(fmt::format("/proc/{}/statm", member)).value_or("");
    const std::vector<std::string_view> words = split(sizes, ' ');
    pages += words.size() > 1 ? parse_number<std::uint64_t>(words[1]).value_or(0) : 0;
  }
  return Bytes{pages * static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE))};
}

std::optional<std::uint64_t> number_after(std::string_view text, std::string_view key, int base) {
  for (const std::string_view line : split_lines(text)) {
    if (line.starts_with(key)) {
      const std::string_view rest = trim(line.substr(key.size()));
      std::uint64_t number = 0;
      std::from_chars(rest.data(), rest.data() + rest.size(), number, base);
      return number;
    }
  }
  return std::nullopt;
}

Bytes unreclaimable_in(std::span<const pid_t> processes) {
  Bytes used;
  for (const pid_t& process : processes) {
    const std::string sums =
        read_if_there(fmt::format("/proc/{}/smaps_rollup", process)).value_or("");
    const std::optional<std::uint64_t> own = number_after(sums, "Pss_Anon:");
    used += own ? Bytes{(*own + number_after(sums, "Pss_Shmem:").value_or(0)) * 1024}
                : resident_in({&process, 1});
  }
  return used;
}

bool handles_signal(pid_t process, int signal) {
  const std::string status = read_if_there(fmt::format("/proc/{}/status", process)).value_or("");
  const std::uint64_t handled = number_after(status, "SigCgt:", 16).value_or(0) |
                                number_after(status, "SigBlk:", 16).value_or(0);
  return (handled >> static_cast<unsigned>(signal - 1) & 1U) != 0;
}

bool has_variable(pid_t process, std::string_view start) {
  const std::string variables =
      read_if_there(fmt::format("/proc/{}/environ", process)).value_or("");
  return std::ranges::any_of(split(variables, '\0'), [&](std::string_view variable) {
    return variable.starts_with(start);
  });
}

std::vector<pid_t> processes_with_variable(std::string_view start) {
  std::vector<pid_t> processes = all_processes();
  std::erase_if(processes, [&](pid_t process) { return !has_variable(process, start); });
  return processes;
}

void end_descendants(Duration grace) {
  constexpr Duration pause{0.005};
  // A process stuck in the kernel cannot be killed, and must not hold this one up for ever.
  const Duration patience = grace + Duration{5};
  signal_descendants(SIGTERM);
  signal_descendants(SIGCONT);
  for (Duration waited; waited < patience;) {
    const pid_t reaped = ::waitpid(-1, nullptr, WNOHANG);
    if (reaped < 0 && errno == ECHILD) {
      return;
    }
    if (reaped == 0) {
      if (waited >= grace) {
        signal_descendants(SIGKILL);
      }
      ::usleep(static_cast<useconds_t>(pause.value() * 1e6));
      waited += pause;
    }
  }
}

}  // namespace gridq::live
