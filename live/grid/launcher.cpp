#include "live/grid/launcher.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "live/system/spawn.hpp"

namespace gridq::live {
namespace {

/// `errors` becomes the agent's standard error.
pid_t spawn_agent(const StateFolder& state, const Launch& launch, int errors, bool detached) {
  std::vector<std::string> words{gridq_program(), "agent", launch.file,
                                 launch.name,     "--dir", state.path()};
  if (detached) {
    words.emplace_back("--detached");
  }
  // Its own session lets agents be stopped in order, and not all at once by a Ctrl-C.
  return spawn({words, own_environment(), ".", File{"/dev/null", O_WRONLY}.descriptor(), errors});
}

std::vector<LocalAgent> agents_named(const StateFolder& state,
                                     const std::vector<std::string>& names) {
  std::vector<LocalAgent> agents = state.agents();
  std::erase_if(
      agents, [&](const LocalAgent& agent) { return std::ranges::count(names, agent.name) == 0; });
  return agents;
}

/// A resource's parent, unless that has died and another has adopted the agent.
std::optional<pid_t> supervisor_of(pid_t agent) {
  const auto about = [](pid_t process, std::string_view file) {
    return read_if_there(fmt::format("/proc/{}/{}", process, file)).value_or("");
  };
  // The rest of the command line may differ, once the agent has restarted.
  constexpr std::string_view verb{"\0agent\0", 7};
  const std::string status = about(agent, "status");
  for (const std::string_view line : split_lines(status)) {
    const auto parent =
        line.starts_with("PPid:") ? parse_number<pid_t>(trim(line.substr(5))) : std::nullopt;
    if (parent && about(*parent, "comm") == about(agent, "comm") &&
        about(*parent, "cmdline").find(verb) != std::string::npos) {
      return parent;
    }
  }
  return std::nullopt;
}

/// A process by descriptor, which no later process with the same id can be mistaken for.
class Process {
 public:
  explicit Process(pid_t pid)
      : pid_(pid), handle_(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))) {}

  void signal(int number) const {
    ::syscall(SYS_pidfd_send_signal, handle_.descriptor(), number, nullptr, 0);
  }

  bool ends_within(int milliseconds) const {
    pollfd ended{handle_.descriptor(), POLLIN, 0};
    return !handle_ || ::poll(&ended, 1, milliseconds) > 0;
  }

  /// Until its parent has collected it, a process still shows in listings.
  void wait_until_collected() const {
    for (int tries = 0;
         tries < 400 && ::waitpid(pid_, nullptr, WNOHANG) < 0 && ::kill(pid_, 0) == 0; ++tries) {
      ::usleep(5000);
    }
  }

 private:
  pid_t pid_;
  File handle_;
};

}  // namespace

std::vector<std::string> start_detached(const StateFolder& state,
                                        const std::vector<Launch>& launches) {
  make_private_folder(state.path());
  const File turn = lock(state.path());  // Several commands may find the grid down at once.
  std::vector<std::string> started;
  for (const Launch& launch : launches) {
    if (state.pid_of(launch.name)) {
      continue;
    }
    Pipe errors = Pipe::make();
    const pid_t pid = spawn_agent(state, launch, errors.writer.descriptor(), true);
    errors.writer = {};
    const std::string said = errors.reader.read_rest();
    if (!said.empty() || !state.pid_of(launch.name)) {
      int status = 0;
      ::waitpid(pid, &status, 0);
      stop_agents(agents_named(state, started));
      const std::string_view problem =
          trim(std::string_view{said}.substr(said.starts_with("gridq: ") ? 7 : 0));
      const std::string message =
          problem.empty() ? launch.name + " ended as it started" : std::string{problem};
      if (WIFEXITED(status) && WEXITSTATUS(status) == 2) {
        throw InputError(message);
      }
      throw std::runtime_error(message);
    }
    started.push_back(launch.name);
  }
  return started;
}

int run_attached(const StateFolder& state, const std::vector<Launch>& launches) {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGTERM}) {
    ::sigaddset(&signals, signal);
  }
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  std::vector<pid_t> children;
  for (const Launch& launch : launches) {
    if (!state.pid_of(launch.name)) {
      children.push_back(spawn_agent(state, launch, STDERR_FILENO, false));
    }
  }
  int code = 0;
  for (bool stopping = false; !children.empty() && !stopping;) {
    const int signal = ::sigwaitinfo(&signals, nullptr);
    stopping = signal > 0 && signal != SIGCHLD;
    code = signal == SIGINT ? 128 + SIGINT : code;
    int status = 0;
    for (pid_t child = 0; (child = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      std::erase(children, child);
      const bool reported_error =
          WIFEXITED(status) && (WEXITSTATUS(status) == 1 || WEXITSTATUS(status) == 2);
      stopping = stopping || reported_error;
      code = std::max(code, reported_error ? WEXITSTATUS(status) : static_cast<int>(status != 0));
    }
  }
  // Resources first, so that their brokers hear that the stop is planned.
  for (; !children.empty(); children.pop_back()) {
    ::kill(children.back(), SIGTERM);
    ::waitpid(children.back(), nullptr, 0);
  }
  return code;
}

void stop_agents(std::vector<LocalAgent> agents) {
  constexpr int patience_ms = 15'000;
  std::erase_if(agents, [](const LocalAgent& agent) { return agent.pid.value_or(0) <= 0; });
  std::vector<Process> stopped;
  for (const Role role : {Role::resource, Role::router, Role::broker}) {
    const std::size_t first = stopped.size();
    for (const LocalAgent& agent : agents) {
      if (agent.role != role) {
        continue;
      }
      const std::optional<pid_t> supervisor = supervisor_of(*agent.pid);
      const Process& process = stopped.emplace_back(*agent.pid);
      process.signal(SIGTERM);
      process.signal(SIGCONT);
      if (supervisor) {
        stopped.emplace_back(*supervisor);
      }
    }
    for (std::size_t i = first; i < stopped.size(); ++i) {
      if (!stopped[i].ends_within(patience_ms)) {
        stopped[i].signal(SIGKILL);
        stopped[i].ends_within(patience_ms);
      }
    }
  }
  std::ranges::for_each(stopped, &Process::wait_until_collected);
}

}  // namespace gridq::live
