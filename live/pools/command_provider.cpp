#include "live/pools/command_provider.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/strings.hpp"
#include "base/units.hpp"
#include "live/executors/endings.hpp"
#include "live/system/processes.hpp"
#include "live/system/spawn.hpp"

namespace gridq::live {
namespace {

/// A worker that is told to leave gives its tasks a few seconds.
constexpr Duration time_to_leave{5};
constexpr Duration longest_stop_command{600};

std::string token_variable(const LiveWorker& worker) {
  return fmt::format("GRIDQ_WORKER_TOKEN={:016x}", worker.token);
}

/// What is left of the start command, also under an earlier broker. A daemon that it has started
/// has a session of its own, and may serve other workers too.
std::vector<pid_t> start_processes_of(const LiveWorker& worker) {
  const auto session = parse_number<pid_t>(read_if_there(worker.file(".session")).value_or(""));
  std::vector<pid_t> processes =
      session ? processes_with_variable(token_variable(worker)) : std::vector<pid_t>{};
  std::erase_if(processes, [&](pid_t process) { return ::getsid(process) != *session; });
  return processes;
}

std::string command_failure(std::string_view key, const Ending& ending, const LiveWorker& worker) {
  return fmt::format("did not {0}: the {0} command {1}{2}", key,
                     ending.kind == Ending::Kind::exited
                         ? fmt::format("exited with {}", ending.code)
                         : "was " + ending.detail,
                     worker.last_words());
}

}  // namespace

pid_t CommandProvider::run(const LiveWorker& worker, const std::string& command,
                           std::function<void(const Ending&)> on_exit) {
  const std::vector<std::string>& machines = worker.pool.machines;
  std::vector<std::string> variables = own_environment();
  variables.insert(
      variables.end(),
      {"GRIDQ_POOL=" + worker.pool.name, "GRIDQ_WORKER=" + worker.name(),
       fmt::format("GRIDQ_WORKER_NUMBER={}", worker.number), token_variable(worker),
       "GRIDQ_WORKER_HOST=" + (worker.number <= machines.size() ? machines[worker.number - 1] : ""),
       "GRIDQ_ACCESS=" + worker.file(".access").string()});
  const File log{worker.file(".log"), O_WRONLY | O_CREAT | O_APPEND};
  const File access{worker.file(".access"), O_RDONLY | O_CREAT};
  const pid_t child = spawn({.arguments = {"/bin/sh", "-c", command},
                             .environment = variables,
                             .folder = folder_,
                             .out = log.descriptor(),
                             .err = log.descriptor(),
                             .in = access.descriptor()});

  File handle{static_cast<int>(::syscall(SYS_pidfd_open, child, 0))};
  Loop::Watch watch =
      loop_.on_readable(handle.descriptor(), [this, child, on_exit = std::move(on_exit)] {
        int status = 0;
        if (::waitpid(child, &status, WNOHANG) == child) {
          children_.erase(child);
          on_exit(ending_of(status));
        }
      });
  children_.emplace(child, Child{std::move(handle), std::move(watch)});
  return child;
}

void CommandProvider::start(const LiveWorker& worker) {
  const pid_t session = run(worker, worker.pool.start, [this, worker](const Ending& ending) {
    if (!ending.succeeded()) {
      failed_.insert(worker.token);
      events_.on_gone(worker.token, command_failure("start", ending, worker));
    }
  });
  File{worker.file(".session"), O_WRONLY | O_CREAT | O_TRUNC}.write(std::to_string(session));
}

void CommandProvider::stop(const LiveWorker& worker, bool was_told) {
  const bool has_failed = failed_.contains(worker.token);
  // Nothing tells when a worker that runs on its own has ended, but it does so within these times.
  const bool is_on_its_own = !has_failed && start_processes_of(worker).empty();
  const Duration unseen = was_told ? time_to_leave : worker.pool.patience;
  timers_.after(is_on_its_own && worker.pool.stop.empty() ? unseen : Duration{},
                [this, worker, term_at = loop_.now() + (was_told ? time_to_leave : Duration{})] {
                  end_start_command(worker, term_at, term_at + time_to_leave);
                });
}

void CommandProvider::end_start_command(const LiveWorker& worker, Time term_at, Time kill_at) {
  constexpr Duration between_looks{0.1};
  const std::vector<pid_t> processes = start_processes_of(worker);
  if (processes.empty()) {
    run_stop_command(worker);
    return;
  }
  if (loop_.now() >= std::min(term_at, kill_at)) {
    for (const pid_t process : processes) {
      ::kill(process, loop_.now() >= kill_at ? SIGKILL : SIGTERM);
    }
    term_at = never;
  }
  timers_.after(between_looks, [=, this] { end_start_command(worker, term_at, kill_at); });
}

void CommandProvider::run_stop_command(const LiveWorker& worker) {
  failed_.erase(worker.token);
  if (worker.pool.stop.empty()) {
    events_.on_stopped(worker.token, {});
    return;
  }
  try {
    const pid_t child = run(worker, worker.pool.stop, [this, worker](const Ending& ending) {
      events_.on_stopped(worker.token,
                         ending.succeeded() ? "" : command_failure("stop", ending, worker));
    });
    timers_.after(std::min(worker.pool.start_timeout, longest_stop_command), [this, child] {
      if (children_.contains(child)) {
        ::kill(-child, SIGKILL);
      }
    });
  } catch (const std::runtime_error& error) {
    events_.on_stopped(worker.token, fmt::format("did not stop: {}", error.what()));
  }
}

}  // namespace gridq::live
