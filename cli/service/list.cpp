#include "cli/service/list.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "base/text_table.hpp"
#include "cli/grid_flags.hpp"
#include "cli/service/verbs.hpp"
#include "client/grid_choice.hpp"
#include "services/rules.hpp"

namespace gridq::cli::service {
namespace {

using Json = nlohmann::ordered_json;

std::ptrdiff_t running_of(const ServiceStatus& service) {
  return std::ranges::count(service.runs, "running", &ReplicaStatus::state);
}

bool is_measured(const ReplicaStatus& run) { return run.memory > Bytes{}; }

std::string replicas_table(const std::vector<ServiceStatus>& services) {
  TextTable table{
      {"replica", "state", "resource", ">job", ">restarts", ">cpu", ">wants", ">memory", ""}};
  for (const ServiceStatus& service : services) {
    for (const ReplicaStatus& run : service.runs) {
      const bool measured = is_measured(run);
      table.add({fmt::format("{}.{}", service.name, run.number), run.state, run.resource,
                 run.job != JobId{} ? std::to_string(static_cast<std::uint64_t>(run.job)) : "",
                 std::to_string(run.restarts), measured ? fmt::format("{:.2f}", run.cpu) : "",
                 measured ? fmt::format("{:.2f}", run.demand) : "",
                 measured ? to_text(run.memory) : "", run.remark});
    }
  }
  return table.empty() ? "" : "\n" + table.text();
}

}  // namespace

const ServiceStatus& service_named(const Status& status, const std::string& name) {
  std::vector<std::string> known;
  for (const ServiceStatus& service : status.services) {
    if (service.name == name) {
      return service;
    }
    known.push_back(service.name);
  }
  services::refuse_unknown_service(name, known);
}

std::string summary_table(const std::vector<ServiceStatus>& services) {
  TextTable table{{"service", ">running", ">cpu each", ">memory each", ">revision", ">moves", ""}};
  for (const ServiceStatus& service : services) {
    table.add({service.name, fmt::format("{}/{}", running_of(service), service.replicas),
               fmt::format("{:g}", service.cores),
               service.memory > Bytes{} ? to_text(service.memory) : "",
               std::to_string(service.revision), std::to_string(service.moves),
               service.suspended ? "suspended" : ""});
  }
  return table.text();
}

Json services_json(const std::vector<ServiceStatus>& services) {
  Json all = Json::array();
  for (const ServiceStatus& service : services) {
    Json runs = Json::array();
    for (const ReplicaStatus& run : service.runs) {
      const auto reading = [&](auto value) { return is_measured(run) ? Json(value) : Json{}; };
      runs.push_back(
          {{"replica", run.number},
           {"state", run.state},
           {"resource", run.resource.empty() ? Json{} : Json(valid_utf8(run.resource))},
           {"job", run.job == JobId{} ? Json{} : Json(static_cast<std::uint64_t>(run.job))},
           {"revision", run.revision},
           {"restarts", run.restarts},
           {"cpu", reading(run.cpu)},
           {"demand", reading(run.demand)},
           {"memory", reading(run.memory.value())},
           {"remark", valid_utf8(run.remark)}});
    }
    all.push_back({{"name", service.name},
                   {"replicas", service.replicas},
                   {"running", running_of(service)},
                   {"cpu", service.cores},
                   {"memory", service.memory.value()},
                   {"revision", service.revision},
                   {"suspended", service.suspended},
                   {"moves", service.moves},
                   {"runs", runs}});
  }
  return all;
}

Action declare_list(Flags& flags) {
  struct Options {
    GridChoice grid;
    std::vector<std::string> names;
    bool json = false;
  };
  auto options = std::make_shared<Options>();
  flags.option("services", "NAME", options->names, "Only these");
  flags.flag("--json", options->json, "Print them as JSON");
  declare(flags, options->grid);
  return [options] {
    const auto status = options->grid.connect()->ask<Status>(GetStatus{});
    std::vector<ServiceStatus> shown =
        options->names.empty() ? status.services : std::vector<ServiceStatus>{};
    for (const std::string& name : options->names) {
      shown.push_back(service_named(status, name));
    }
    if (options->json) {
      fmt::print("{}\n", services_json(shown).dump(2));
    } else if (shown.empty()) {
      fmt::print(stderr, "There are no services. `gridq service apply FILE` declares some.\n");
    } else {
      fmt::print("{}{}", summary_table(shown), replicas_table(shown));
    }
    return ExitCode::success;
  };
}

}  // namespace gridq::cli::service
