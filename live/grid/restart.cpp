#include "live/grid/restart.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "live/system/log.hpp"
#include "live/system/spawn.hpp"

namespace gridq::live {
namespace {

/// The descriptor of a file in memory, which holds the agent's life in CBOR.
constexpr const char* restart_variable = "GRIDQ_RESTART";

/// An upgrade takes the name away from the program that runs.
const fs::path& program_at_start() {
  static const fs::path program = gridq_program();
  return program;
}

std::uint64_t blocked_signals(pid_t process) {
  const std::string status = read_if_there(fmt::format("/proc/{}/status", process)).value_or("");
  std::uint64_t signals = 0;
  for (const std::string_view line : split_lines(status)) {
    if (line.starts_with("SigBlk:")) {
      const std::string_view digits = trim(line.substr(7));
      std::from_chars(digits.data(), digits.data() + digits.size(), signals, 16);
    }
  }
  return signals;
}

std::vector<int> pipes_of(const AgentLife& life) {
  std::vector<int> pipes;
  for (const HandedTask& task : life.tasks) {
    if (!task.result) {
      pipes.insert(pipes.end(), task.pipes.readers.begin(), task.pipes.readers.end());
    }
  }
  return pipes;
}

void leave_life(const AgentLife& life) {
  nlohmann::json json{{"lock", life.lock}};
  for (const auto& [key, bytes] : {std::pair{"proven_text", life.proven_text},
                                   {"problem", life.problem},
                                   {"tasks", encode_tasks(life.tasks)}}) {
    json[key] = nlohmann::json::binary({bytes.begin(), bytes.end()});
  }
  const std::vector<std::uint8_t> bytes = nlohmann::json::to_cbor(json);
  const File file{::memfd_create("gridq-restart", MFD_CLOEXEC), "the state for a restart"};
  file.write(std::string{bytes.begin(), bytes.end()});
  ::lseek(file.descriptor(), 0, SEEK_SET);
  ::setenv(restart_variable, std::to_string(::dup(file.descriptor())).c_str(), 1);

  ::fcntl(life.lock, F_SETFD, 0);
  for (const int pipe : pipes_of(life)) {
    ::fcntl(pipe, F_SETFD, 0);
  }
}

}  // namespace

std::optional<AgentLife> take_restart() {
  program_at_start();
  const char* const value = std::getenv(restart_variable);
  const std::optional<int> descriptor = parse_number<int>(value != nullptr ? value : "");
  if (!descriptor) {
    return std::nullopt;
  }
  ::unsetenv(restart_variable);

  const auto json = nlohmann::json::from_cbor(File{*descriptor}.read_rest());
  const auto bytes_of = [&](const char* key) {
    return std::string{json.at(key).get_binary().begin(), json.at(key).get_binary().end()};
  };
  AgentLife life;
  life.lock = json.at("lock");
  life.tasks = decode_tasks(bytes_of("tasks"));
  life.proven_text = bytes_of("proven_text");
  life.problem = bytes_of("problem");
  return life;
}

void restart(const StateFolder& state, const std::string& agent, const AgentLife& life) {
  const std::string asked = read_if_there(state.restart_request(agent)).value_or("");
  leave_life(life);
  restore_descriptor_limit();

  for (const std::string& program :
       {asked, program_at_start().string(), std::string{"/proc/self/exe"}}) {
    ::execl(program.c_str(), program.c_str(), "agent", life.file.c_str(), agent.c_str(), "--dir",
            state.path().c_str(), life.detached ? "--detached" : nullptr, nullptr);
    if (!program.empty()) {
      log::warn("cannot restart as {}: {}", program, std::strerror(errno));
    }
  }
  throw_errno("cannot restart");
}

void fall_back(const StateFolder& state, const std::string& agent, AgentLife life,
               const std::exception& error) {
  if (life.is_restart() && life.problem.empty()) {
    life.problem = error.what();
    restart(state, agent, life);
  }
}

void finish_restart(const StateFolder& state, const std::string& agent, AgentLife& life) {
  std::ranges::for_each(pipes_of(life), ::close);
  if (!life.problem.empty()) {
    log::warn("keeps its old config: {}", life.problem);
    try {
      save_private(state.restart_problem(agent), life.problem);
    } catch (const std::system_error& error) {
      log::warn("{}", error.what());
    }
  }
  life = {.file = life.file, .text = life.text, .detached = life.detached};
  ::unlink(state.restart_request(agent).c_str());
}

/// An agent blocks the signals that its loop reads, and for a moment all, as it starts a job.
bool can_restart(pid_t agent) {
  const auto has = [](std::uint64_t signals, unsigned signal) {
    return (signals >> (signal - 1) & 1U) != 0;
  };
  std::uint64_t signals = blocked_signals(agent);
  for (int tries = 0; tries < 1000 && has(signals, SIGUSR1); ++tries) {
    ::usleep(1000);
    signals = blocked_signals(agent);
  }
  return has(signals, restart_signal);
}

void ask_to_restart(const StateFolder& state, const LocalAgent& agent) {
  constexpr useconds_t pause = 10'000;
  constexpr int most_pauses = 30'000;
  const fs::path request = state.restart_request(agent.name);
  fs::remove(state.restart_problem(agent.name));
  save_private(request, gridq_program().native());
  fs::permissions(request, fs::perms::others_read, fs::perm_options::add);  // Root may be asking.
  if (::kill(*agent.pid, restart_signal) != 0) {
    throw_errno("cannot signal " + agent.name);
  }

  for (int pauses = 0; fs::exists(request); ++pauses) {
    if (state.pid_of(agent.name) != agent.pid) {
      throw std::runtime_error(fmt::format("{} ended as it restarted: {}", agent.name,
                                           printable(state.last_words_of(agent.name))));
    }
    if (pauses == most_pauses) {
      throw std::runtime_error(fmt::format("{} has yet to restart; see {}", agent.name,
                                           state.log_of(agent.name).string()));
    }
    ::usleep(pause);
  }
  if (const std::optional<std::string> problem = read_if_there(state.restart_problem(agent.name))) {
    throw InputError(fmt::format("{} keeps its old config: {}", agent.name, *problem));
  }
}

}  // namespace gridq::live
