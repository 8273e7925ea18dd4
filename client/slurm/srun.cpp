#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "base/strings.hpp"
#include "client/outcomes.hpp"
#include "client/slurm/allocation.hpp"
#include "client/slurm/batch_order.hpp"
#include "client/slurm/batch_step.hpp"
#include "client/slurm/commands.hpp"
#include "client/slurm/job_flags.hpp"
#include "client/slurm/streams.hpp"
#include "client/slurm/values.hpp"
#include "client/transfer.hpp"

namespace gridq::slurm_commands {
namespace {

/// Copies of an MPI program would each run alone, and give a wrong result.
void require_one_task(const Arguments& flags) {
  require_one_node(flags);
  const std::string flag = flags.last_of({"ntasks", "ntasks-per-node", "tasks-per-node"});
  const std::string inherited = is_in_job() ? variable("SLURM_NTASKS") : "";
  if (const std::string tasks = flag.empty() ? inherited : flags.text(flag);
      !tasks.empty() && tasks != "1") {
    throw InputError(
        fmt::format("gridq's srun starts one task, not {}; add -n1, or start them with mpirun",
                    printable(tasks)));
  }
}

int run_step(const Arguments& flags) {
  constexpr int cannot_run = 2;
  const auto set = [](const std::string& name, const std::string& value) {
    ::setenv(name.c_str(), value.c_str(), 1);
  };
  const std::string step = std::to_string(enter_step());
  set("SLURM_STEP_ID", step);
  set("SLURM_STEPID", step);
  set("SLURM_STEP_NODELIST", variable("SLURM_JOB_NODELIST"));
  set("SLURM_TASK_PID", std::to_string(::getpid()));
  for (const char* const name :
       {"SLURM_NTASKS", "SLURM_NPROCS", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_NUM_NODES"}) {
    set(name, "1");
  }
  if (flags.count("cpus-per-task")) {
    set("SLURM_CPUS_PER_TASK", flags.text("cpus-per-task"));
  }
  for (const std::string& item : comma_list(flags.text("export"))) {
    if (const std::size_t equals = item.find('='); equals != std::string::npos) {
      set(item.substr(0, equals), item.substr(equals + 1));
    }
  }
  std::filesystem::current_path(flags.find("chdir").value_or("."));
  Streams{flags.text("input"), flags.text("output"), flags.text("error"),
          flags.has("open-mode") ? appends(flags) : !variable("GRIDQ_SLURM_APPENDS").empty()}
      .redirect();
  Words command = flags.rest();
  if (const Duration limit = parse_time_limit(flags.find("time").value_or("0")); limit < forever) {
    command.insert(command.begin(), {"timeout", fmt::to_string(limit.value())});
  }
  try {
    become(std::move(command));
  } catch (const std::system_error& error) {
    fmt::print(stderr, "srun: error: {}\n", error.what());
    return cannot_run;
  }
}

int run_as_job(const Arguments& flags) {
  if (flags.has("array")) {
    throw InputError("an array takes sbatch");
  }
  const auto client = GridChoice{}.connect_or_start();
  const BatchScript script{std::filesystem::path{flags.rest().front()}.filename(),
                           "#!/bin/sh\nexec \"$GRIDQ_OWN_PROGRAM\" slurm -- srun -- \"$@\"\n",
                           flags.rest()};
  Order order = batch_order(*client, flags, script);
  client->catch_interrupts();
  const JobId job = submit_batch(*client, std::move(order));
  try {
    relay(*client, {job}, true);
  } catch (const Interrupted&) {
    client->ask<Done>(Cancel{{job}});
    return 130;
  }
  const TaskRecord record = client->ask<Explanation>(Explain{{job}}).record;
  if (record.ending.kind != Ending::Kind::exited) {
    fmt::print(stderr, "srun: error: job {} {}: {}\n", label_of(job), to_text(record.state),
               printable(describe_ending(record)));
  }
  return exit_code_of(record).value_or(1);
}

}  // namespace

int srun(const Words& words) {
  const Arguments flags = read_job_flags(words);
  if (flags.rest().empty()) {
    throw InputError("No command given to execute");
  }
  require_one_task(flags);
  return is_in_job() ? run_step(flags) : run_as_job(flags);
}

}  // namespace gridq::slurm_commands
