#include "live/executors/process/supervisor.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "live/executors/process/cgroups.hpp"
#include "live/system/processes.hpp"

namespace gridq::live {
namespace {

[[noreturn]] void watch_over(pid_t agent, const sigset_t& signals, const Containers* containers,
                             const std::optional<fs::path>& cgroups) {
  // Whoever started the agent may wait for its output to close.
  ::close_range(0, ~0U, 0);
  for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; ++standard) {
    ::open("/dev/null", O_RDWR);
  }
  int status = 0;
  while (::waitpid(agent, &status, WNOHANG) != agent) {
    if (const int signal = ::sigwaitinfo(&signals, nullptr); signal > 0 && signal != SIGCHLD) {
      ::kill(agent, signal);
    }
  }
  end_descendants({});
  if (cgroups) {
    Cgroups::remove_abandoned(*cgroups);
  }
  try {
    if (containers != nullptr) {
      containers->remove_left(Containers::prefix_of(agent));
    }
  } catch (const std::runtime_error&) {
    // There is nobody to tell. The next agent tries again.
  }
  ::_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

}  // namespace

void continue_under_supervisor(const Containers* containers) {
  sigset_t signals;
  sigset_t before;
  ::sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGTERM, SIGUSR2}) {
    ::sigaddset(&signals, signal);
  }
  std::signal(SIGCHLD, SIG_DFL);
  ::sigprocmask(SIG_BLOCK, &signals, &before);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  const std::optional<fs::path> cgroups = Cgroups::home(Hardware{});
  const pid_t agent = ::fork();
  if (agent < 0) {
    throw_errno("cannot start the agent's process");
  }
  if (agent > 0) {
    watch_over(agent, signals, containers, cgroups);
  }
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  ::sigprocmask(SIG_SETMASK, &before, nullptr);
}

}  // namespace gridq::live
