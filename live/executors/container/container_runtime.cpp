#include "live/executors/container/container_runtime.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/strings.hpp"
#include "live/system/spawn.hpp"

namespace gridq::live {
namespace {

/// Both runtimes read a mount as one row of CSV.
std::string mount_field(std::string_view key, const fs::path& folder) {
  std::string field = fmt::format("\"{}=", key);
  for (const char letter : folder.native()) {
    field.append(letter == '"' ? 2 : 1, letter);
  }
  return field + '"';
}

/// A file of variables has one a line, in UTF-8, with comments, and with no way of quoting.
bool fits_a_line(const std::string& variable) {
  constexpr std::size_t longest_line = 32'000;
  const std::string_view name = std::string_view{variable}.substr(0, variable.find('='));
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  return std::ranges::all_of(name, is_plain) && variable.size() < longest_line &&
         variable.find_first_of("\r\n") == std::string::npos && valid_utf8(variable) == variable;
}

void add_variables(const std::vector<std::string>& environment, ContainerRuntime::Run& run) {
  std::map<std::string_view, const std::string*> latest;
  for (const std::string& variable : environment) {
    latest[std::string_view{variable}.substr(0, variable.find('='))] = &variable;
  }
  for (const auto& [name, variable] : latest) {
    if (fits_a_line(*variable)) {
      run.variables += *variable + '\n';
    } else {
      run.arguments.push_back("--env=" + *variable);
    }
  }
}

bool has_option(const std::vector<std::string>& words, std::string_view option) {
  return std::ranges::any_of(words,
                             [&](const std::string& word) { return word.starts_with(option); });
}

void add_docker_options(const ContainerSpec& spec, std::vector<std::string>& words) {
  // Its containers are the daemon's children, and inherit nothing from the client.
  words.emplace_back("--oom-score-adj=500");
  if (!spec.gpus.empty()) {
    words.push_back(fmt::format(R"(--gpus="device={}")", fmt::join(spec.gpus, ",")));
  }
}

void add_podman_options(const ContainerSpec& spec, std::vector<std::string>& words) {
  // Its warnings about its own set-up would land in every job's stderr.
  if (!has_option(words, "--log-level")) {
    words.emplace_back("--log-level=error");
  }
  words.emplace_back("--quiet");
  if (spec.umask) {
    words.push_back(fmt::format("--umask={:04o}", *spec.umask));
  }
  for (const std::string& gpu : spec.gpus) {
    words.push_back("--device=nvidia.com/gpu=" + gpu);
  }
}

}  // namespace

std::optional<ContainerRuntime> ContainerRuntime::find(const AgentConfig& agent) {
  if (!agent.executor.empty() && agent.executor != "container") {
    return std::nullopt;
  }
  const ContainerConfig& config = agent.container;
  using Commands = std::vector<std::vector<std::string>>;
  for (const auto& command :
       config.runtime.empty() ? Commands{{"podman"}, {"docker"}} : Commands(1, config.runtime)) {
    if (is_program(command.front())) {
      return ContainerRuntime{command, config.options};
    }
  }
  if (!config.runtime.empty()) {
    throw InputError(
        agent.origin,
        fmt::format(
            R"(resource.{}.container_runtime: there is no program "{}"; install it, or give its path)",
            agent.group, printable(config.runtime.front())));
  }
  if (agent.executor == "container") {
    throw InputError(
        agent.origin,
        fmt::format(
            "resource.{}.executor: containers need podman or docker, and neither is on the PATH; "
            "install one, or name it in container_runtime",
            agent.group));
  }
  return std::nullopt;
}

ContainerRuntime::ContainerRuntime(std::vector<std::string> command,
                                   std::vector<std::string> options, const Account& account)
    : command_(std::move(command)),
      options_(std::move(options)),
      user_(account.user),
      is_docker_(std::ranges::any_of(
          command_, [](const std::string& word) { return fs::path{word}.filename() == "docker"; })),
      rights_(is_docker_ ? docker_rights(account) : podman_rights(account)) {
  // The operator has then made a place for them.
  if (has_option(options_, "--cgroup-parent")) {
    rights_.limits_cpu = rights_.limits_memory = true;
  }
}

ContainerRuntime::Run ContainerRuntime::run(const ContainerSpec& spec,
                                            const fs::path& variables_file,
                                            const fs::path& id_file) const {
  Run run{command_};
  std::vector<std::string>& words = run.arguments;
  // Either way its files belong to the agent's user: a rootless runtime maps root to that.
  const std::string user =
      is_docker_ && !rights_.rootless ? fmt::format("{}:{}", user_, ::getgid()) : "0:0";
  words.insert(words.end(),
               {"run", "--name=" + spec.name, "--cidfile=" + id_file.string(),
                "--env-file=" + variables_file.string(), "--user=" + user, "--log-driver=none",
                "--stop-timeout=0", "--workdir=" + spec.folders.front().string()});
  if (spec.has_stdin) {
    words.emplace_back("--interactive");
  }
  if (rights_.limits_cpu) {
    words.push_back(fmt::format("--cpus={}", spec.cpus));
  }
  if (spec.memory > Bytes{} && rights_.limits_memory) {
    words.push_back(fmt::format("--memory={}", spec.memory.value()));
    words.push_back(fmt::format("--memory-swap={}", spec.memory.value()));
  }
  for (const fs::path& folder : spec.folders) {
    words.push_back(fmt::format("--mount=type=bind,{},{}", mount_field("source", folder),
                                mount_field("target", folder)));
  }
  add_variables(spec.environment, run);
  is_docker_ ? add_docker_options(spec, words) : add_podman_options(spec, words);
  words.insert(words.end(), options_.begin(), options_.end());
  words.insert(words.end(), {"--", spec.image});
  words.insert(words.end(), spec.arguments.begin(), spec.arguments.end());
  return run;
}

std::vector<std::string> ContainerRuntime::remove(const std::vector<std::string>& names) const {
  std::vector<std::string> words = command_;
  words.insert(words.end(), {"rm", "--force", "--volumes"});
  words.insert(words.end(), names.begin(), names.end());
  return words;
}

}  // namespace gridq::live
