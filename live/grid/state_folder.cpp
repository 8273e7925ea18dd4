#include "live/grid/state_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "agents/config/settings.hpp"
#include "base/errors.hpp"
#include "base/strings.hpp"
#include "live/system/machine.hpp"

namespace gridq::live {
namespace {

fs::path default_folder() {
  for (const auto& [variable, below] :
       {std::pair{"GRIDQ_DIR", "."}, {"XDG_STATE_HOME", "gridq"}, {"HOME", ".local/state/gridq"}}) {
    if (const char* const value = std::getenv(variable); value != nullptr && *value != '\0') {
      return fs::path{value} / below;
    }
  }
  throw InputError("there is no home folder to keep state in; give --dir or set GRIDQ_DIR");
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code absent;
  std::vector<fs::path> entries{fs::directory_iterator{folder, absent}, {}};
  std::ranges::sort(entries);
  return entries;
}

// The kernel drops a record lock with its process, and names its holder, so no pid can go stale.
std::optional<pid_t> lock_holder(const fs::path& path) {
  const File file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
  struct flock holder {
    .l_type = F_WRLCK
  };
  const bool held =
      file && ::fcntl(file.descriptor(), F_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
  return held ? std::optional{holder.l_pid} : std::nullopt;
}

}  // namespace

AgentLock::AgentLock(File file) : file_(std::move(file)) { leave_word(still_running); }

AgentLock::~AgentLock() {
  std::array<char, still_running.size() + 1> words{};
  if (::pread(file_.descriptor(), words.data(), words.size(), 0) == std::ssize(still_running)) {
    leave_word({});
  }
}

void AgentLock::leave_word(std::string_view words) const {
  // If the disk takes none of it, a client says less.
  [[maybe_unused]] const bool written =
      ::ftruncate(file_.descriptor(), 0) == 0 &&
      ::pwrite(file_.descriptor(), words.data(), words.size(), 0) >= 0;
}

StateFolder::StateFolder(const std::string& chosen)
    : path_((fs::weakly_canonical(
                 fs::absolute(chosen.empty() ? default_folder() : fs::path{chosen})) /
             "")
                .parent_path()) {
  if (is_on_network(path_)) {
    const fs::path own = path_ / "hosts" / machine_name();
    path_ = fs::exists(own) || is_private_to_another_host() ? own : path_;
  }
}

bool StateFolder::is_private_to_another_host() const {
  return is_private() && std::ranges::any_of(agents(), [&](const LocalAgent& agent) {
           const auto machine = read_if_there(folder_of(agent.name) / "machine");
           return agent.elsewhere || (machine && *machine != machine_name());
         });
}

std::vector<fs::path> StateFolder::joined_resources() const { return entries_of(path_ / "joined"); }

std::optional<fs::path> StateFolder::config() const { return read_if_there(path_ / "config-path"); }

void StateFolder::remember(const fs::path& config) const {
  make_private_folder(path_);
  if (this->config() != config) {
    save_private(path_ / "config-path", config.native());
  }
}

bool StateFolder::is_private() const {
  return config().value_or(private_config()) == private_config() && !fs::exists(client_access()) &&
         joined_resources().empty();
}

std::vector<LocalAgent> StateFolder::agents() const {
  std::vector<LocalAgent> agents;
  for (const Role role : {Role::broker, Role::router, Role::resource}) {
    for (const fs::path& folder : entries_of(path_ / "agents")) {
      if (read_if_there(folder / "role") == to_text(role)) {
        agents.push_back(look_at(folder.filename(), role));
      }
    }
  }
  return agents;
}

LocalAgent StateFolder::look_at(const std::string& agent, Role role) const {
  const std::optional<pid_t> pid = lock_holder(lock_of(agent));
  if (!pid || !is_on_network(path_)) {
    return {agent, role, pid};
  }
  // Version 0.1 does not say where it runs.
  const std::optional<std::string> machine = read_if_there(folder_of(agent) / "machine");
  const bool is_here = machine ? *machine == machine_name()
                               : read_if_there(fmt::format("/proc/{}/comm", *pid)) == "gridq\n";
  return is_here ? LocalAgent{agent, role, pid}
                 : LocalAgent{agent, role, std::nullopt, machine.value_or("another host")};
}

std::optional<pid_t> StateFolder::pid_of(const std::string& agent) const {
  return look_at(agent, {}).pid;
}

std::string StateFolder::last_words_of(const std::string& agent) const {
  return read_if_there(lock_of(agent)).value_or(folder_of(agent).string() + " was deleted");
}

std::string StateFolder::broker_with_journal(const std::string& named) const {
  std::vector<std::string> brokers;
  for (const LocalAgent& agent : agents()) {
    if ((named.empty() || agent.name == named) && fs::exists(journal_of(agent.name))) {
      brokers.push_back(agent.name);
    }
  }
  if (brokers.empty()) {
    throw InputError(
        fmt::format("{} holds no journal{}", path_.string(), named.empty() ? "" : " of " + named));
  }
  if (brokers.size() > 1) {
    throw InputError(fmt::format("name one of the brokers: {}", fmt::join(brokers, ", ")));
  }
  return brokers.front();
}

bool StateFolder::runs_since_before(const std::string& agent, const fs::path& file) const {
  std::error_code absent;
  const auto started = fs::last_write_time(folder_of(agent) / "role", absent);
  return !absent && pid_of(agent) && started < fs::last_write_time(file, absent);
}

AgentLock StateFolder::claim(const std::string& agent, Role role, File held) const {
  // One that has just been told to stop needs a moment to end its jobs.
  constexpr int tries = 150;
  constexpr useconds_t pause = 20'000;
  make_private_folder(path_);
  make_private_folder(folder_of(agent));
  File file = held ? std::move(held) : File{lock_of(agent), O_RDWR | O_CREAT};
  struct flock whole {
    .l_type = F_WRLCK
  };
  for (int tried = 0; ::fcntl(file.descriptor(), F_SETLK, &whole) != 0; ++tried) {
    if (tried == tries) {
      const LocalAgent other = look_at(agent, role);
      throw std::runtime_error(
          fmt::format("{} is already running in {}, {}", agent, path_.string(),
                      other.elsewhere ? "on " + *other.elsewhere
                                      : fmt::format("as process {}", other.pid.value_or(0))));
    }
    ::usleep(pause);
  }
  if (const fs::path machine = folder_of(agent) / "machine";
      read_if_there(machine) != machine_name()) {
    save_private(machine, machine_name());
  }
  save_private(folder_of(agent) / "role", to_text(role));
  return AgentLock{std::move(file)};
}

std::uint64_t StateFolder::next_incarnation(const std::string& agent) const {
  // The clock covers a folder that was wiped; the count covers a clock that went back.
  const fs::path file = folder_of(agent) / "incarnation";
  const std::uint64_t last =
      parse_number<std::uint64_t>(read_if_there(file).value_or("")).value_or(0);
  const std::uint64_t next = std::max(last + 1, static_cast<std::uint64_t>(wall_clock() * 1000));
  save_private(file, std::to_string(next));
  return next;
}

}  // namespace gridq::live
