#include "live/executors/container/containers.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "base/strings.hpp"
#include "live/system/log.hpp"
#include "live/system/processes.hpp"
#include "live/system/spawn.hpp"

namespace gridq::live {
namespace {

constexpr std::string_view variables_ending = ".env";
constexpr std::string_view id_ending = ".id";

/// A runtime that hangs must not hold a core, or keep an agent from starting or stopping.
constexpr Duration removal_patience{30};

bool succeeds_in_time(pid_t process) {
  constexpr Duration pause{0.01};
  int status = 0;
  for (Duration waited; ::waitpid(process, &status, WNOHANG) == 0; waited += pause) {
    if (waited >= removal_patience) {
      ::kill(process, SIGKILL);
      return false;
    }
    ::usleep(static_cast<useconds_t>(pause.value() * 1e6));
  }
  return status == 0;
}

}  // namespace

std::string Containers::prefix_of(pid_t agent) { return fmt::format("gridq-{}-", agent); }

std::vector<std::string> Containers::enter(const ContainerSpec& spec) const {
  const fs::path variables = file_of(spec.name, variables_ending);
  ContainerRuntime::Run run = runtime_.run(spec, variables, file_of(spec.name, id_ending));
  make_private_folder(folder_);
  File{variables, O_WRONLY | O_CREAT | O_TRUNC}.write(run.variables);
  return std::move(run.arguments);
}

std::string Containers::id_of(const std::string& name) const {
  return std::string{trim(read_if_there(file_of(name, id_ending)).value_or(""))};
}

pid_t Containers::start_removal(const std::vector<std::string>& names) const {
  const File nowhere{"/dev/null", O_WRONLY};
  return spawn({.arguments = runtime_.remove(names),
                .environment = own_environment(),
                .folder = "/",
                .out = nowhere.descriptor(),
                .err = nowhere.descriptor()});
}

void Containers::remove(const std::string& name, ProcessTrees& trees, Timers& timers,
                        std::function<void()> then) const {
  const auto finish = [this, name, &timers, then = std::move(then)](bool removed) {
    timers.cancel_all();
    if (removed || id_of(name).empty()) {
      forget(name);
    } else {
      log::warn("cannot remove the container {}; trying again when this resource stops", name);
    }
    then();
  };
  pid_t remover = 0;
  try {
    remover = start_removal({name});
  } catch (const std::system_error&) {
    finish(false);
    return;
  }
  trees.follow(remover, "", [finish](const auto& exit) { finish(exit.status == 0); });
  timers.after(removal_patience, [&trees, remover] { trees.end(remover); });
}

void Containers::forget(const std::string& name) const {
  remove_tree(file_of(name, id_ending));
  remove_tree(file_of(name, variables_ending));
}

void Containers::remove_left(std::string_view prefix) const {
  std::vector<std::string> names;
  std::error_code absent;
  for (const fs::path& file : fs::directory_iterator{folder_, absent}) {
    if (file.extension() == variables_ending && file.filename().native().starts_with(prefix)) {
      names.push_back(file.stem());
    }
  }
  const bool removed = names.empty() || succeeds_in_time(start_removal(names));
  for (const std::string& name : names) {
    // Some runtimes fail for a name that they do not know. One that was made is tried again.
    if (removed || id_of(name).empty()) {
      forget(name);
    }
  }
}

std::vector<pid_t> ContainerProcesses::find(const std::string& id, const std::string& marker) {
  const auto is_outside = [&](pid_t process) {
    const std::string cgroups = read_if_there(fmt::format("/proc/{}/cgroup", process)).value_or("");
    return id.empty() || (cgroups.find(id) == std::string::npos && !has_variable(process, marker));
  };
  std::erase_if(known_, is_outside);
  if (known_.empty() && !id.empty()) {
    known_ = all_processes();
    std::erase_if(known_, is_outside);
  }
  std::set<pid_t> members;
  for (const pid_t process : known_) {
    if (!members.contains(process)) {
      const std::vector<pid_t> tree = tree_of(process);
      members.insert(tree.begin(), tree.end());
    }
  }
  return {members.begin(), members.end()};
}

}  // namespace gridq::live
