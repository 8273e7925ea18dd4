#include "client/slurm/batch_step.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "client/slurm/streams.hpp"
#include "client/slurm/values.hpp"
#include "live/system/machine.hpp"
#include "live/system/slurm_path.hpp"
#include "live/system/spawn.hpp"

namespace gridq::slurm_commands {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view end_of_wrapper = "\n# The job's own script follows.\n";
/// Names a folder with a file for each step, which holds its process id.
constexpr const char* steps_variable = "GRIDQ_SLURM_STEPS";

void set_node_variables() {
  const auto set = [](const char* name, const auto& value) {
    ::setenv(name, fmt::to_string(value).c_str(), 1);
  };
  const JobId job{parse_number<std::uint64_t>(variable("GRIDQ_JOB")).value_or(0)};
  std::optional<std::uint32_t> task;
  if (!variable("SLURM_ARRAY_TASK_COUNT").empty()) {
    task = parse_number<std::uint32_t>(variable("GRIDQ_TASK"));
    set("SLURM_ARRAY_JOB_ID", variable("GRIDQ_JOB"));
    set("SLURM_ARRAY_TASK_ID", variable("GRIDQ_TASK"));
  }
  for (const char* const name : {"SLURM_JOB_ID", "SLURM_JOBID"}) {
    set(name, raw_id(job, task));
  }
  for (const char* const name : {"SLURM_JOB_NODELIST", "SLURM_NODELIST", "SLURMD_NODENAME"}) {
    set(name, variable("GRIDQ_RESOURCE"));
  }
  for (const char* const name : {"SLURM_NODEID", "SLURM_PROCID", "SLURM_LOCALID", "SLURM_GTIDS"}) {
    set(name, 0);
  }
  if (!variable("SLURM_GPUS_ON_NODE").empty()) {
    set("SLURM_JOB_GPUS", variable("CUDA_VISIBLE_DEVICES"));
  }
  set("SLURM_JOB_USER", live::user_name());
  set("SLURM_JOB_UID", ::getuid());
  set("SLURM_TASK_PID", ::getpid());
  if (const std::string folder = live::slurm_path();
      std::ranges::count(split(variable("PATH"), ':'), folder) == 0) {
    set("PATH", folder + ":" + variable("PATH"));
  }
}

void signal_steps(const fs::path& steps, int signal) {
  for (const fs::path& step : fs::directory_iterator{steps}) {
    const auto process = parse_number<pid_t>(live::read_if_there(step).value_or(""));
    // A step may have ended, and its id have gone to a stranger.
    if (process && ::getsid(*process) == ::getsid(0)) {
      ::kill(*process, signal);
    }
  }
}

/// Returns the script's wait status. `signals` are blocked.
int pass_on_signals(pid_t script, const sigset_t& signals, const fs::path& steps) {
  const std::string for_script = variable("GRIDQ_SLURM_SCRIPT_SIGNAL");
  int status = 0;
  while (::waitpid(script, &status, WNOHANG) == 0) {
    siginfo_t sender{};
    const int signal = ::sigwaitinfo(&signals, &sender);
    if (signal <= 0 || signal > SIGSYS || signal == SIGCHLD || signal == SIGCONT ||
        ::getsid(sender.si_pid) == ::getsid(0)) {
      continue;
    }
    if (for_script == ::sigabbrev_np(signal)) {
      ::kill(script, signal);
    } else if (signal != SIGTERM) {  // gridq sends that to all of a task's processes.
      signal_steps(steps, signal);
    }
  }
  return status;
}

}  // namespace

std::string wrapped_script(std::string_view script) {
  // A worker's gridq need not be on the job's PATH, nor where the submitter's is.
  return fmt::format("#!/bin/sh\nexec \"$GRIDQ_OWN_PROGRAM\" slurm -- batch-step \"$0\" \"$@\"{}{}",
                     end_of_wrapper, script);
}

bool appends(const Arguments& flags) {
  const std::string mode = lower_case(flags.find("open-mode").value_or("truncate"));
  if (!mode.starts_with('a') && !mode.starts_with('t')) {
    throw InputError(Origin{"--open-mode"}, "it is append or truncate");
  }
  return mode.starts_with('a');
}

Words step_variables(const Arguments& flags, const std::string& script_signal) {
  return {"GRIDQ_SLURM_INPUT=" + flags.text("input"), "GRIDQ_SLURM_OUTPUT=" + flags.text("output"),
          "GRIDQ_SLURM_ERROR=" + flags.text("error"),
          std::string{"GRIDQ_SLURM_APPENDS="} + (appends(flags) ? "1" : ""),
          "GRIDQ_SLURM_SCRIPT_SIGNAL=" + script_signal};
}

void become(Words command) {
  std::vector<char*> argv;
  for (std::string& word : command) {
    argv.push_back(word.data());
  }
  argv.push_back(nullptr);
  ::execvp(argv.front(), argv.data());
  live::throw_errno("cannot run " + printable(command.front()));
}

int run_batch_step(const Words& words) {
  const std::string wrapped = live::File{words.at(0), O_RDONLY}.read_rest();
  const fs::path own = fs::path{variable("TMPDIR")} / ".slurm";
  const fs::path steps = own / "steps";
  fs::create_directories(steps);
  ::setenv(steps_variable, steps.c_str(), 1);
  Words command = words;
  command.front() = own / "slurm_script";
  live::File{command.front(), O_WRONLY | O_CREAT | O_TRUNC, 0700}.write(
      wrapped.substr(wrapped.find(end_of_wrapper) + end_of_wrapper.size()));

  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, &before);
  const pid_t script = ::fork();
  if (script < 0) {
    live::throw_errno("cannot start the script");
  }
  if (script == 0) {
    ::sigprocmask(SIG_SETMASK, &before, nullptr);
    set_node_variables();
    Streams{variable("GRIDQ_SLURM_INPUT"), variable("GRIDQ_SLURM_OUTPUT"),
            variable("GRIDQ_SLURM_ERROR"), !variable("GRIDQ_SLURM_APPENDS").empty()}
        .redirect();
    become(std::move(command));
  }
  const int status = pass_on_signals(script, all, steps);
  if (WIFSIGNALED(status)) {
    ::sigdelset(&all, WTERMSIG(status));
    ::sigprocmask(SIG_SETMASK, &all, nullptr);
    ::raise(WTERMSIG(status));
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool is_in_job() { return !variable(steps_variable).empty(); }

unsigned enter_step() {
  const fs::path steps = variable(steps_variable);
  for (auto step = static_cast<unsigned>(std::distance(fs::directory_iterator{steps}, {}));;
       ++step) {
    const live::File file{::open((steps / std::to_string(step)).c_str(),
                                 O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
    if (file) {
      file.write(std::to_string(::getpid()));
      return step;
    }
    if (errno != EEXIST) {
      live::throw_errno("cannot start a step");
    }
  }
}

}  // namespace gridq::slurm_commands
