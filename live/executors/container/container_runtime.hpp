// The command lines of Podman and Docker.
#pragma once

#include "agents/config/grid_config.hpp"
#include "live/executors/container/rootless.hpp"
#include "live/system/file.hpp"

namespace gridq::live {

struct ContainerSpec {
  std::string name;
  std::string image;
  std::vector<std::string> arguments;
  /// Of two variables with one name, the later holds.
  std::vector<std::string> environment;
  /// Each is mounted at its own path. The command starts in the first.
  std::vector<fs::path> folders;
  std::uint32_t cpus = 1;
  /// Zero for no limit.
  Bytes memory;
  std::vector<std::string> gpus;
  std::optional<std::uint16_t> umask;
  /// It reads the client's stdin.
  bool has_stdin = false;
};

class ContainerRuntime {
 public:
  /// Nothing if the resource is to run no containers. Throws an InputError if its config asks for
  /// a runtime that is not there.
  static std::optional<ContainerRuntime> find(const AgentConfig& agent);

  /// `command` is the program and its global arguments.
  ContainerRuntime(std::vector<std::string> command, std::vector<std::string> options,
                   const Account& account = {});

  struct Run {
    std::vector<std::string> arguments;
    /// For `variables_file`. Any user can read a process's arguments, and variables hold secrets.
    std::string variables;
  };

  /// It runs in the foreground, relays output and signals, and leaves the container to `remove`.
  /// The runtime writes `id_file` once it has made the container.
  Run run(const ContainerSpec& spec, const fs::path& variables_file, const fs::path& id_file) const;
  /// It kills those that still run.
  std::vector<std::string> remove(const std::vector<std::string>& names) const;

  std::string_view name() const { return is_docker_ ? "Docker" : "Podman"; }

 private:
  std::vector<std::string> command_;
  std::vector<std::string> options_;
  uid_t user_;
  bool is_docker_;
  RuntimeRights rights_;
};

}  // namespace gridq::live
