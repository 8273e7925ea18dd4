#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "agents/config/parts.hpp"
#include "base/strings.hpp"

namespace gridq::config {
namespace {

void check_sbatch_option(const Section& table, std::string_view option) {
  // With any of these the agent would not find its jobs, or they would not run its script.
  constexpr std::array reserved{"--array",   "--chdir",     "--clusters", "--job-name", "--output",
                                "--requeue", "--test-only", "--wait",     "--wrap"};
  const std::string_view name = option.substr(0, option.find('='));
  if (!name.starts_with("--") || name.size() == 2 || name.find(' ') != std::string_view::npos) {
    table.refuse("slurm_options",
                 fmt::format(R"("{}" is no long option; write each like "--account=lab")",
                             printable(option)));
  }
  if (std::ranges::count(reserved, name) > 0) {
    table.refuse("slurm_options",
                 fmt::format("gridq cannot follow its jobs with {}; remove it", name));
  }
}

SlurmConfig read_slurm(const Section& table, const GridConfig& config) {
  const auto path = [&](std::string_view key) -> std::filesystem::path {
    const std::string written = table.text(key).value_or("");
    return written.empty() ? "" : std::filesystem::absolute(config.file.parent_path() / written);
  };
  SlurmConfig slurm{table.text("slurm_partition").value_or(""), table.texts("slurm_options"),
                    path("slurm_folder"), path("slurm_program")};
  slurm.poll = table.positive<Duration>("slurm_poll").value_or(slurm.poll);
  for (const std::string& option : slurm.options) {
    check_sbatch_option(table, option);
  }
  return slurm;
}

void read_executor(const Section& table, const GridConfig& config, AgentConfig& agent) {
  const std::string& executor = agent.executor = table.text("executor").value_or("");
  agent.slurm = read_slurm(table, config);
  ContainerConfig& container = agent.container;
  container = {table.texts("container_runtime"), table.texts("container_options"),
               table.text("image").value_or("")};
  if (executor.empty() && !container.image.empty()) {
    agent.executor = "container";
  }
  if (!executor.empty() && executor != "container") {
    for (const char* const key : {"image", "container_runtime", "container_options"}) {
      if (table.has(key)) {
        table.refuse(key, R"(this resource runs no containers; write executor = "container")");
      }
    }
  }
  if (!container.runtime.empty() && container.runtime.front().find('/') != std::string::npos) {
    container.runtime.front() =
        std::filesystem::absolute(config.file.parent_path() / container.runtime.front());
  }
}

}  // namespace

std::vector<std::string> hardware_keys() {
  return {"cores",
          "memory",
          "gpus",
          "cache",
          "tags",
          "shared",
          "speed",
          "price",
          "executor",
          "image",
          "container_runtime",
          "container_options"};
}

void read_hardware(const Section& table, const GridConfig& config, AgentConfig& agent) {
  agent.cores = table.count("cores", 1, 1'000'000);
  agent.memory = table.positive<Bytes>("memory");
  agent.gpus = table.count("gpus", 0, 1024).value_or(0);
  agent.detects_gpus = !table.has("gpus");
  agent.cache = table.quantity<Bytes>("cache").value_or(agent.cache);
  agent.tags = table.texts("tags");
  agent.speed = table.positive<Speed>("speed");
  agent.price = table.number("price", 0, most_money).value_or(0);
  read_executor(table, config, agent);
  for (const std::string& folder : table.texts("shared")) {
    agent.shared.push_back(
        std::filesystem::absolute(config.file.parent_path() / folder).lexically_normal());
  }
}

}  // namespace gridq::config
