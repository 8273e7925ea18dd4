#include "client/slurm/job_variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>

#include "base/strings.hpp"
#include "broker/task_set.hpp"
#include "client/slurm/values.hpp"
#include "client/thread_counts.hpp"
#include "live/system/machine.hpp"
#include "live/system/spawn.hpp"

namespace gridq::slurm_commands {
namespace {

/// These describe the job from which this one is submitted.
bool is_of_outer_job(const std::string& variable) {
  constexpr std::array starts{
      "TMPDIR=",    "GRIDQ_SLURM_", "SLURM_ARRAY_",  "SLURM_CPUS_",  "SLURM_GPUS",
      "SLURM_JOB_", "SLURM_MEM_",   "SLURM_NPROCS=", "SLURM_NTASKS", "SLURM_STEP"};
  return std::ranges::any_of(starts,
                             [&](const char* start) { return variable.starts_with(start); });
}

Words exported(const Arguments& flags) {
  Words variables = live::own_environment();
  std::erase_if(variables, [all = exports_all(flags)](const std::string& variable) {
    return is_of_outer_job(variable) ||
           !(all || variable.starts_with("SLURM_") || variable.starts_with("GRIDQ_DIR="));
  });
  for (const std::string& item : comma_list(flags.text("export"))) {
    if (item.find('=') != std::string::npos) {
      variables.push_back(item);
    } else if (const char* const value = std::getenv(item.c_str())) {
      variables.push_back(fmt::format("{}={}", item, value));
    }
  }
  return variables;
}

}  // namespace

bool exports_all(const Arguments& flags) {
  return std::ranges::count(comma_list(lower_case(flags.find("export").value_or("all"))), "all") >
         0;
}

Words job_variables(const Arguments& flags, const std::string& name, const Allocation& allocation,
                    const std::vector<TaskRange>& tasks) {
  Words variables = exported(flags);
  const auto set = [&](std::string_view variable, const auto& value, bool applies = true) {
    if (applies) {
      variables.push_back(fmt::format("SLURM_{}={}", variable, value));
    }
  };
  const Needs& needs = allocation.needs;
  const std::string per_node = flags.last_of({"ntasks-per-node", "tasks-per-node"});
  const std::string memory = flags.last_of({"mem", "mem-per-cpu", "mem-per-gpu"});
  set("CLUSTER_NAME", cluster_name);
  set("JOB_NAME", name);
  set("JOB_PARTITION", allocation.partition);
  set("JOB_ACCOUNT", flags.text("account"), flags.has("account"));
  set("JOB_QOS", flags.text("qos"), flags.has("qos"));
  set("JOB_DEPENDENCY", flags.text("dependency"), flags.has("dependency"));
  set("SUBMIT_DIR", std::filesystem::current_path().native());
  set("SUBMIT_HOST", live::host_name());
  set("JOB_NUM_NODES", 1);
  set("NNODES", 1);
  set("CPUS_ON_NODE", needs.cpus);
  set("JOB_CPUS_PER_NODE", needs.cpus);
  set("TASKS_PER_NODE", allocation.tasks);
  set("NTASKS", allocation.tasks, flags.has("ntasks") || !per_node.empty());
  set("NPROCS", allocation.tasks, flags.has("ntasks") || !per_node.empty());
  set("NTASKS_PER_NODE", flags.text(per_node), !per_node.empty());
  set("GPUS", flags.text("gpus"), flags.has("gpus"));
  set("GPUS_ON_NODE", needs.gpus, needs.gpus > 0);
  if (const std::optional<std::uint32_t> cpus = flags.count("cpus-per-task")) {
    set("CPUS_PER_TASK", *cpus);
    add_thread_counts(*cpus, variables);  // gridq binds a task to no CPUs, as Slurm may.
  }
  if (!memory.empty()) {
    const std::map<std::string, std::string> names{
        {"mem", "MEM_PER_NODE"}, {"mem-per-cpu", "MEM_PER_CPU"}, {"mem-per-gpu", "MEM_PER_GPU"}};
    set(names.at(memory), parse_memory(flags.text(memory)).value() >> 20U);
  }
  if (!tasks.empty()) {
    const std::string array = flags.text("array");
    const std::vector<std::string_view> stepped = split(split(array, '%').front(), ':');
    set("ARRAY_TASK_COUNT", TaskSet{tasks}.size());
    set("ARRAY_TASK_MIN", tasks.front().first);
    set("ARRAY_TASK_MAX", tasks.back().last);
    set("ARRAY_TASK_STEP",
        parse_number<std::uint32_t>(stepped.size() == 2 ? stepped[1] : "").value_or(1));
  }
  return variables;
}

}  // namespace gridq::slurm_commands
