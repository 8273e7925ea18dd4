#include "live/system/spawn.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <limits>
#include <unordered_map>

#include "base/strings.hpp"
#include "live/system/program_faults.hpp"

namespace gridq::live {
namespace {

constexpr const char* usual_search_path = "/usr/local/bin:/usr/bin:/bin";
constexpr rlim_t first_mark = 1'000'000'000;

const rlimit& usual_descriptor_limit() {
  static const rlimit limit = [] {
    rlimit found{};
    ::getrlimit(RLIMIT_NOFILE, &found);
    return found;
  }();
  return limit;
}

/// On the kernel's scale, 500 counts as half of the machine's memory.
const std::string& oom_score_of_jobs() {
  static const std::string score = [] {
    const std::string own = read_if_there("/proc/self/oom_score_adj").value_or("");
    return std::to_string(std::clamp(parse_number<int>(trim(own)).value_or(0), 0, 500) + 500);
  }();
  return score;
}

/// The child shares the agent's memory until it executes the program, so all is made beforehand.
struct Spawning {
  const Spawn& job;
  std::vector<char*> arguments;
  std::vector<char*> environment;
  std::vector<std::string> programs;
  int input = -1;
  rlimit descriptor_limit{};
  std::string_view oom_score;

  // The child's answer, if it fails.
  int error = 0;
  bool entered_folder = false;
  bool has_used_id = false;
};

void raise_oom_score(std::string_view score) {
  const int file = ::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
  [[maybe_unused]] const ssize_t written = ::write(file, score.data(), score.size());
}

void take_mark() {
  rlimit locks{};
  ::getrlimit(RLIMIT_LOCKS, &locks);
  locks.rlim_cur = first_mark + static_cast<rlim_t>(::getpid());
  ::setrlimit(RLIMIT_LOCKS, &locks);
}

int run_child(void* data) {
  Spawning& launch = *static_cast<Spawning*>(data);
  if (launch.job.ids_in_use != nullptr && launch.job.ids_in_use->contains(::getpid())) {
    launch.has_used_id = true;
    ::_exit(127);
  }
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGCHLD}) {
    std::signal(signal, SIG_DFL);
  }
  if (launch.job.own_session) {
    ::setsid();
  }
  if (launch.job.cgroup >= 0) {
    // Outside its group the job only gets a less exact share.
    [[maybe_unused]] const ssize_t joined = ::write(launch.job.cgroup, "0", 1);
  }
  if (launch.job.memory_cgroup >= 0) {
    // Outside it, the agent's own looks hold the job to its limit.
    [[maybe_unused]] const ssize_t joined = ::write(launch.job.memory_cgroup, "0", 1);
  }
  ::dup2(launch.input, STDIN_FILENO);
  ::dup2(launch.job.out, STDOUT_FILENO);
  ::dup2(launch.job.err, STDERR_FILENO);
  ::close_range(STDERR_FILENO + 1, ~0U, 0);
  ::setrlimit(RLIMIT_NOFILE, &launch.descriptor_limit);
  if (launch.job.is_job) {
    raise_oom_score(launch.oom_score);
  }
  if (launch.job.shell != nullptr) {
    take_on(*launch.job.shell);
  }
  if (launch.job.is_job) {
    take_mark();
  }
  if (::chdir(launch.job.folder.c_str()) != 0) {
    launch.error = errno;
    ::_exit(127);
  }
  launch.entered_folder = true;
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  int error = ENOENT;
  for (const std::string& program : launch.programs) {
    ::execve(program.c_str(), launch.arguments.data(), launch.environment.data());
    error = errno == ENOENT || errno == ENOTDIR ? error : errno;
    if (error != ENOENT && error != EACCES) {
      break;
    }
  }
  launch.error = error;
  ::_exit(127);
}

char* c_string(const std::string& text) { return const_cast<char*>(text.c_str()); }

/// Returns the job's own search path.
std::string_view set_environment(Spawning& launch) {
  std::string_view search_path = usual_search_path;
  std::unordered_map<std::string_view, std::size_t> positions;
  for (const std::string& variable : launch.job.environment) {
    const std::string_view name = std::string_view{variable}.substr(0, variable.find('='));
    const std::size_t position = positions.try_emplace(name, positions.size()).first->second;
    launch.environment.resize(positions.size());
    launch.environment[position] = c_string(variable);
    if (variable.starts_with("PATH=")) {
      search_path = std::string_view{variable}.substr(name.size() + 1);
    }
  }
  launch.environment.push_back(nullptr);
  return search_path;
}

std::vector<std::string> places_to_look(const std::string& program, std::string_view search_path) {
  if (program.empty() || program.find('/') != std::string::npos) {
    return {program};
  }
  std::vector<std::string> places;
  for (const std::string_view folder : split(search_path, ':')) {
    places.push_back(std::string{folder.empty() ? "." : folder} + '/' + program);
  }
  return places;
}

/// Returns once the child has executed its program, or has answered.
pid_t start_child(Spawning& launch) {
  // posix_spawn does the same, but cannot join a cgroup, and fork would copy the agent's page
  // tables.
  alignas(16) static std::array<char, 65536> stack;
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t child =
      ::clone(run_child, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK | SIGCHLD, &launch);
  const int clone_error = errno;
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);

  if (child < 0) {
    errno = clone_error;
    throw_errno("cannot start a process");
  }
  if (launch.error != 0 || launch.has_used_id) {
    ::waitpid(child, nullptr, 0);
  }
  return std::exchange(launch.has_used_id, false) ? start_child(launch) : child;
}

/// The place that the failure is about: one that may be executed, or else one that is there at all.
std::string place_at_fault(const Spawning& launch) {
  std::string there;
  for (const std::string& place : launch.programs) {
    const fs::path path = launch.job.folder / place;
    std::error_code absent;
    if (fs::is_regular_file(path, absent) && ::access(path.c_str(), X_OK) == 0) {
      return place;
    }
    if (there.empty() && fs::exists(fs::symlink_status(path, absent))) {
      there = place;
    }
  }
  return there;
}

}  // namespace

pid_t spawn(const Spawn& job) {
  static const File nothing{"/dev/null", O_RDONLY};
  Spawning launch{.job = job,
                  .input = job.in >= 0 ? job.in : nothing.descriptor(),
                  .descriptor_limit = usual_descriptor_limit(),
                  .oom_score = oom_score_of_jobs()};
  for (const std::string& argument : job.arguments) {
    launch.arguments.push_back(c_string(argument));
  }
  launch.arguments.push_back(nullptr);
  const std::string& name = job.arguments.at(0);
  launch.programs = places_to_look(name, set_environment(launch));

  pid_t child = start_child(launch);
  if (launch.error == 0) {
    return child;
  }
  if (!launch.entered_folder) {
    errno = launch.error;
    throw_errno("cannot enter the folder " + job.folder.string());
  }
  const int error = std::exchange(launch.error, 0);
  const std::string place = place_at_fault(launch);
  if (error == ENOEXEC && is_bare_script(job.folder / place)) {
    launch.programs = {"/bin/sh"};
    launch.arguments.front() = c_string(place);
    launch.arguments.insert(launch.arguments.begin(), c_string(launch.programs.front()));
    if (child = start_child(launch); launch.error == 0) {
      return child;
    }
  }
  throw ProgramError(error, "cannot run " + name + ": " +
                                (place.empty() ? why_not_found(name, job.folder, error)
                                               : why_not_runnable(place, job.folder, error)));
}

std::optional<pid_t> mark_of(pid_t process) {
  rlimit locks{};
  const bool is_marked = ::prlimit(process, RLIMIT_LOCKS, nullptr, &locks) == 0 &&
                         locks.rlim_cur - first_mark < std::numeric_limits<pid_t>::max();
  return is_marked ? std::optional{static_cast<pid_t>(locks.rlim_cur - first_mark)} : std::nullopt;
}

fs::path gridq_program() {
  fs::path own = fs::read_symlink("/proc/self/exe");
  if (own.filename() == "gridq-loader") {
    return own.parent_path().parent_path() / "bin/gridq";  // See packaging/launcher.cpp.
  }
  const bool is_sibling = own.filename() == "gridq-plan" || own.filename() == "gridq-sim";
  return is_sibling ? own.replace_filename("gridq") : own;
}

bool is_program(const std::string& name) {
  const char* const search_path = std::getenv("PATH");
  return std::ranges::any_of(
      places_to_look(name, search_path != nullptr ? search_path : usual_search_path),
      [](const std::string& place) {
        return ::access(place.c_str(), X_OK) == 0 && !fs::is_directory(place);
      });
}

const std::vector<std::string>& own_environment() {
  static const std::vector<std::string> variables = [] {
    std::vector<std::string> found;
    for (char** variable = environ; *variable != nullptr; ++variable) {
      found.emplace_back(*variable);
    }
    return found;
  }();
  return variables;
}

void restore_descriptor_limit() { ::setrlimit(RLIMIT_NOFILE, &usual_descriptor_limit()); }

void raise_descriptor_limit() {
  const rlimit raised{usual_descriptor_limit().rlim_max, usual_descriptor_limit().rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &raised);
}

}  // namespace gridq::live
