#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "cli/verbs.hpp"
#include "live/executors/table.hpp"
#include "live/grid/agent_plan.hpp"
#include "plugins/load.hpp"

namespace gridq::cli {
namespace {

struct CheckOptions {
  std::string file;
  std::vector<std::string> overrides;
  bool json = false;
};

/// A config with workloads is meant for the simulator too.
void check_simulation(const GridConfig& config) {
  for (const WorkloadConfig& workload : config.workloads) {
    config.require_speeds();
    const auto* const trace = std::get_if<TraceJobs>(&workload.jobs);
    if (trace != nullptr && !std::filesystem::exists(trace->file)) {
      throw InputError(workload.origin, fmt::format("workload.trace: there is no file {}; the path "
                                                    "counts from the config's folder",
                                                    trace->file.string()));
    }
  }
}

ExitCode check(const CheckOptions& options) {
  const GridConfig config = plugins::checked_config(read_file(options.file, largest_config),
                                                    options.file, options.overrides);
  live::check_executors(config);
  live::check_dialling(config);
  if (config.workloads.empty()) {
    live::check_pools(config);
  }
  check_simulation(config);
  const auto count = [&](Role role) {
    return std::ranges::count_if(config.agents, [&](const AgentConfig& agent) {
      return agent.role == role && !agent.is_worker;
    });
  };
  nlohmann::ordered_json counts{
      {"brokers", count(Role::broker)},       {"routers", count(Role::router)},
      {"resources", count(Role::resource)},   {"links", config.links.size()},
      {"classes", config.classes.declared()}, {"workloads", config.workloads.size()}};
  if (!config.pools.empty()) {
    counts["pools"] = config.pools.size();
  }
  if (options.json) {
    fmt::print("{}\n", counts.dump(2));
    return ExitCode::success;
  }
  fmt::print("{} is valid", options.file);
  std::string_view separator = ": ";
  for (const auto& [what, number] : counts.items()) {
    fmt::print("{}{} {}", std::exchange(separator, ", "), what, number.dump());
  }
  fmt::print("\n");
  return ExitCode::success;
}

}  // namespace

Action declare_check(Flags& flags) {
  auto options = std::make_shared<CheckOptions>();
  flags.option("config", "CONFIG", options->file, "The file to check");
  flags.require("config");
  flags.option("--set", "KEY=VALUE", options->overrides, "Override a key of the config");
  flags.flag("--json", options->json, "Print what it holds as JSON");
  return [options] { return check(*options); };
}

}  // namespace gridq::cli
