#include "live/executors/slurm/setup.hpp"

#include <fmt/core.h>

#include "base/strings.hpp"
#include "live/executors/slurm/call.hpp"
#include "live/system/log.hpp"
#include "live/system/machine.hpp"
#include "live/system/slurm_path.hpp"
#include "live/system/spawn.hpp"
#include "messages/job.hpp"

namespace gridq::live::slurm {
namespace {

/// Short beside a lease, which runs while a restarted agent waits here.
constexpr Duration sizing_patience{5};
/// Slurm decides what fits, unless the config sets a limit.
constexpr Bytes ample_memory{1'000'000'000'000'000};

[[noreturn]] void refuse_key(const AgentConfig& agent, std::string_view key,
                             std::string_view problem) {
  throw InputError(agent.origin, fmt::format("resource.{}.{}: {}", agent.group, key, problem));
}

std::string identity_in(const fs::path& state) {
  const fs::path file = state / "slurm-id";
  if (!fs::exists(file)) {
    save_private(file, random_token().substr(0, 8));
  }
  return std::string{trim(read_if_there(file).value_or(""))};
}

Answer ask_for_size() {
  Loop loop;
  std::optional<Answer> answer;
  const Call call{loop, sizing_command(), sizing_patience,
                  [&](const Answer& given) { answer = given; }};
  loop.run_until([&] { return answer.has_value(); });
  return answer.value_or(Answer{});
}

/// The size is remembered, so that the agent can start again while the controller is away.
std::uint32_t cores_of(const AgentConfig& agent, const fs::path& state) {
  const fs::path memo = state / "slurm-cpus";
  const std::string& partition = agent.slurm.partition;
  const Answer answer = ask_for_size();
  if (!answer.failure) {
    const std::uint32_t cpus = parse_size(answer.out, partition);
    if (cpus == 0) {
      refuse_key(
          agent, "slurm_partition",
          fmt::format("Slurm has no {} with nodes; name one that sinfo lists",
                      partition.empty() ? "default partition"
                                        : fmt::format(R"(partition "{}")", printable(partition))));
    }
    save_private(memo, std::to_string(cpus));
    return agent.cores.value_or(cpus);
  }
  const auto remembered = parse_number<std::uint32_t>(read_if_there(memo).value_or(""));
  if (!remembered && answer.failure == Failure::refusal) {
    refuse_key(agent, "executor", "Slurm does not work here: " + printable(answer.problem));
  }
  if (!remembered && !agent.cores) {
    // No InputError: the config is sound, and a service manager should start the agent again.
    throw std::runtime_error(
        fmt::format("Slurm does not answer, so the size of {} is unknown ({}); try again later, or "
                    "set its cores",
                    agent.name, printable(answer.problem)));
  }
  log::warn("Slurm does not answer: {}", printable(answer.problem));
  return agent.cores.value_or(remembered.value_or(1));
}

}  // namespace

Setup set_up(const AgentConfig& agent, const fs::path& state) {
  for (const char* const program : {"sbatch", "squeue", "scancel", "sinfo"}) {
    if (find_real_slurm(program).empty()) {
      refuse_key(agent, "executor",
                 fmt::format("{} is not on the PATH; start this agent on a machine that can submit "
                             "to Slurm, or install Slurm's client",
                             program));
    }
  }
  const std::string identity = fmt::format("{}-{}", agent.name, identity_in(state));
  Setup setup{.resource = agent.name,
              .config = agent.slurm,
              .job_prefix = fmt::format("gridq-{}-", identity),
              .tasks = agent.slurm.folder.empty() ? state / "slurm" : agent.slurm.folder / identity,
              .script = state / "slurm-script",
              .capacity = {
                  .cores = cores_of(agent, state),
                  .memory = agent.memory.value_or(ample_memory),
                  .gpus = agent.gpus,
                  .tags = agent.tags,
                  // The nodes are taken to see what the agent sees, unless the config knows better.
                  .machine = agent.shared.empty() ? machine_id() : identity,
                  .shared = agent.shared,
                  .enforcement = "slurm"}};
  std::erase(setup.capacity.tags, container_tag);
  if (setup.config.program.empty()) {
    setup.config.program = gridq_program();
  }
  try {
    make_private_folder(setup.tasks);
  } catch (const fs::filesystem_error& error) {
    refuse_key(agent, "slurm_folder",
               fmt::format("cannot make {}: {}", setup.tasks.string(), error.code().message()));
  }
  save_private(setup.script, batch_script);
  return setup;
}

}  // namespace gridq::live::slurm
