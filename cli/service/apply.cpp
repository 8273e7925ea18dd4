#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/strings.hpp"
#include "cli/grid_flags.hpp"
#include "cli/service/list.hpp"
#include "cli/service/verbs.hpp"
#include "client/grid_choice.hpp"
#include "live/system/machine.hpp"
#include "services/service_file.hpp"

namespace gridq::cli::service {
namespace {

struct ApplyOptions {
  GridChoice grid;
  std::string file;
  bool wait = false;
  bool json = false;
};

/// Whether it has nothing left to start or update. Throws if a replica has failed.
bool is_rolled_out(const ServiceStatus& service) {
  bool done = service.runs.size() == service.replicas;
  for (const ReplicaStatus& run : service.runs) {
    if (run.failing) {
      throw std::runtime_error(fmt::format("{0}.{1} fails: {2}; see `gridq service logs {0}.{1}`",
                                           service.name, run.number, printable(run.remark)));
    }
    done = done && run.state == "running" && run.revision == service.revision;
  }
  return done || service.suspended;
}

void await_rollout(Client& client, const std::vector<ServiceSpec>& specs) {
  while (true) {
    const auto status = client.ask<Status>(GetStatus{});
    const auto is_done = [&](const ServiceSpec& spec) {
      return is_rolled_out(service_named(status, spec.name));
    };
    if (std::ranges::count_if(specs, is_done) == std::ssize(specs)) {
      return;
    }
    client.pause(Duration{0.1});
  }
}

ExitCode apply_file(const ApplyOptions& options) {
  const ApplyServices request = services::parse_service_file(
      read_file(options.file, services::largest_service_file), options.file, live::machine_id());
  const auto client = options.grid.connect_or_start();
  const auto applied = client->ask<ServicesApplied>(request);
  constexpr std::array words{"unchanged", "created", "scaled", "updated"};
  nlohmann::ordered_json json = nlohmann::ordered_json::array();
  for (std::size_t i = 0; i < applied.effects.size(); ++i) {
    const std::string& name = request.services.at(i).name;
    const char* const effect = words.at(static_cast<std::size_t>(applied.effects[i]));
    json.push_back({{"name", name}, {"effect", effect}});
    if (!options.json) {
      fmt::print("{} {}\n", name, effect);
    }
  }
  if (options.json) {
    fmt::print("{}\n", json.dump(2));
  }
  std::fflush(stdout);
  if (request.has_rescheduling) {
    fmt::print(stderr, "The rescheduler is {}.\n", request.rescheduling.policy);
  }
  for (const std::string& warning : applied.warnings) {
    fmt::print(stderr, "gridq: {}\n", printable(warning));
  }
  if (options.wait) {
    await_rollout(*client, request.services);
  }
  return ExitCode::success;
}

}  // namespace

Action declare_apply(Flags& flags) {
  auto options = std::make_shared<ApplyOptions>();
  flags.option("file", "FILE", options->file, "A TOML file with a [service.NAME] for each");
  flags.require("file");
  flags.flag("--wait", options->wait, "Return once every replica runs as declared, or one fails");
  flags.flag("--json", options->json, "Print what became of each as JSON");
  declare(flags, options->grid);
  return [options] { return apply_file(*options); };
}

}  // namespace gridq::cli::service
