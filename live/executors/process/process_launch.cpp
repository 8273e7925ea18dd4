// What the process executor starts for a task: its program or its container, and their environment.
#include <fmt/format.h>
#include <unistd.h>

#include "live/executors/process/process_job.hpp"
#include "live/executors/task_program.hpp"
#include "live/system/spawn.hpp"

namespace gridq::live {

std::string ProcessExecutor::marker_of(const Job& job) const {
  return marker_ + job.private_folder.filename().string();
}

std::vector<std::string> ProcessExecutor::variables_of(const Job& job) const {
  std::vector<std::string> variables{"TMPDIR=" + job.temporary_folder.path.string()};
  variables.insert(variables.end(), job.command.environment.begin(), job.command.environment.end());
  variables.push_back("PWD=" + job.working_folder().string());
  variables.push_back("GRIDQ_RESOURCE=" + agent_.name);
  if (job.command.relays_signals) {
    variables.push_back(own_program_variable());
  }
  variables.push_back(fmt::format("GRIDQ_CPUS={}", job.cpus));
  if (job.needs.gpus > 0) {
    variables.push_back(fmt::format("GRIDQ_GPUS={:g}", job.needs.gpu_amount()));
  }
  variables.push_back(marker_of(job));
  return variables;
}

pid_t ProcessExecutor::start_process(Job& job, std::size_t lane,
                                     std::span<const std::uint32_t> gpus) const {
  std::vector<std::string> variables = variables_of(job);
  if (job.command.inherit_environment) {
    variables.insert(variables.begin(), own_environment().begin(), own_environment().end());
  }
  // GPUs that were only detected stay in view of the tasks that ask for none.
  if (agent_.gpus > 0 || !gpus.empty()) {
    variables.push_back(
        fmt::format("CUDA_VISIBLE_DEVICES={}", fmt::join(gpus_.names_of(gpus), ",")));
  }
  const File input = take_stdin(job.command, job.private_folder);
  return spawn({.arguments = arguments_to_run(job.command, job.private_folder),
                .environment = variables,
                .folder = job.working_folder(),
                .out = job.pipes->out(),
                .err = job.pipes->err(),
                .cgroup = sharer_.entrance(lane),
                .memory_cgroup = job.memory_cgroup ? job.memory_cgroup->entrance() : -1,
                .in = input.descriptor(),
                .is_job = true,
                .shell = fit_to_machine(job.command.shell, machine_),
                .ids_in_use = &trees_.ending()});
}

pid_t ProcessExecutor::start_container(Job& job, std::span<const std::uint32_t> gpus) const {
  job.container = Containers::prefix_of(::getpid()) + job.private_folder.filename().string();
  std::vector<fs::path> folders{job.working_folder(), job.temporary_folder.path};
  if (!job.command.script.empty()) {
    folders.push_back(script_folder(job.private_folder));
  }
  const File input = take_stdin(job.command, job.private_folder);
  const std::vector<std::string> arguments = containers_->enter(
      {.name = job.container,
       .image = job.command.image,
       .arguments = arguments_to_run(job.command, job.private_folder),
       .environment = variables_of(job),
       .folders = std::move(folders),
       // Docker refuses more than the machine has, which `cores` may promise.
       .cpus = std::min(job.cpus, static_cast<std::uint32_t>(::sysconf(_SC_NPROCESSORS_ONLN))),
       .memory = job.command.memory_limit > Bytes{} ? job.command.memory_limit : job.needs.memory,
       .gpus = gpus_.names_of(gpus),
       .umask = job.command.shell.machine.empty() ? std::nullopt
                                                  : std::optional{job.command.shell.umask},
       .has_stdin = job.command.has_stdin});
  std::vector<std::string> variables = own_environment();
  variables.push_back(marker_ + "runtime");
  return spawn({.arguments = arguments,
                .environment = variables,
                .folder = "/",
                .out = job.pipes->out(),
                .err = job.pipes->err(),
                .in = input.descriptor(),
                .is_job = true,
                .ids_in_use = &trees_.ending()});
}

}  // namespace gridq::live
