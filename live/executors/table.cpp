#include "live/executors/table.hpp"

#include <fmt/core.h>

#include "agents/policy_table.hpp"
#include "base/strings.hpp"
#include "live/executors/process/process_executor.hpp"
#include "live/executors/slurm/slurm_executor.hpp"

namespace gridq::live {
namespace {

template <class Kind>
std::unique_ptr<LiveExecutor> construct(const ExecutorContext& context) {
  return std::make_unique<Kind>(context);
}

/// The first is the default.
PolicyTable<LiveExecutor, ExecutorContext> executors() {
  return {{
      {"process", construct<ProcessExecutor>},
      {"container", construct<ProcessExecutor>},
      {"slurm", construct<slurm::SlurmExecutor>},
  }};
}

std::string executor_of(const AgentConfig& agent) {
  const std::vector<std::string> names = executors().names();
  if (!agent.executor.empty() && std::ranges::count(names, agent.executor) == 0) {
    throw InputError(agent.origin,
                     fmt::format(R"(resource.{}.executor: unknown name "{}"; {})", agent.group,
                                 printable(agent.executor), suggest(agent.executor, names)));
  }
  return agent.executor.empty() ? names.front() : agent.executor;
}

}  // namespace

void check_executors(const GridConfig& config) {
  std::ranges::for_each(config.agents, executor_of);
}

std::unique_ptr<LiveExecutor> make_executor(const ExecutorContext& context) {
  if (!context.handed.empty() && executor_of(context.agent) == "slurm") {
    throw InputError(
        context.agent.origin,
        fmt::format("{} runs tasks of its own; drain it before you change its executor",
                    context.agent.name));
  }
  return executors().make(executor_of(context.agent), context);
}

}  // namespace gridq::live
