#include "services/service_file.hpp"

#include <fmt/core.h>

#include <cmath>

#include "agents/config/section.hpp"
#include "base/files.hpp"
#include "base/strings.hpp"
#include "services/policies/model.hpp"
#include "services/policies/policy.hpp"
#include "services/rules.hpp"

namespace gridq::services {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> arguments_of(const Section& table) {
  if (!table.has("command") || table.is_list("command")) {
    return table.texts("command");
  }
  const std::string line = *table.text("command");
  return trim(line).empty() ? std::vector<std::string>{}
                            : std::vector<std::string>{"sh", "-c", line};
}

std::vector<std::string> environment_of(const Section& table) {
  const Section variables = table.table("env");
  std::vector<std::string> environment;
  for (const std::string& name : variables.keys()) {
    if (name.empty() || name.find('=') != std::string::npos) {
      variables.refuse(name, "the name of a variable cannot be empty or hold =");
    }
    environment.push_back(name + '=' + *variables.text(name));
  }
  return environment;
}

Command read_command(const Section& table, const fs::path& home) {
  Command command{.arguments = arguments_of(table),
                  .environment = environment_of(table),
                  .log_limit = table.quantity<Bytes>("log_limit").value_or(Bytes{1'000'000'000}),
                  .image = table.text("image").value_or("")};
  if (command.arguments.empty() && command.image.empty()) {
    table.refuse("command",
                 R"(missing; add a line like command = ["./server", "--fast"], or an image)");
  }
  const bool scratch =
      table.boolean("scratch").value_or(!command.image.empty() && !table.has("cwd"));
  if (scratch && table.has("cwd")) {
    table.refuse("cwd",
                 "a service with scratch = true runs in a private folder; drop one of the two");
  }
  if (!scratch) {
    command.folder =
        (fs::weakly_canonical(home / table.text("cwd").value_or(".")) / "").parent_path();
  }
  return command;
}

Needs read_needs(const Section& table) {
  // As `gridq pack` and `gridq submit` spell it too.
  std::optional<double> cores;
  for (const char* key : {"cpu", "cores", "cpus"}) {
    if (cores && table.has(key)) {
      table.refuse(key, "another key gives the CPU too; keep one");
    }
    cores = cores ? cores : table.number(key, 0.001, 1e6);
  }
  const auto millicores = static_cast<std::uint32_t>(std::lround(cores.value_or(0.1) * 1000));
  const Bytes memory = table.quantity<Bytes>("memory").value_or(Bytes{});
  if (memory > largest_reservation) {
    table.refuse("memory", "must be at most " + to_text(largest_reservation));
  }
  return {(millicores + 999) / 1000, memory, table.count("gpus", 0, 1024).value_or(0), millicores};
}

std::vector<ServiceLimit> read_limits(const Section& table) {
  std::vector<ServiceLimit> limits;
  if (const auto most = table.count("max_per_node", 1, most_replicas)) {
    limits.push_back({table.name(), *most});
  }
  const Section others = table.table("limits");
  for (const std::string& name : others.keys()) {
    others.blaming(name, [&] { check_service_name(name); });
    limits.push_back({name, *others.count(name, name == table.name() ? 1 : 0, most_replicas)});
  }
  return limits;
}

ServiceSpec read_service(const Section& table, const fs::path& home, const std::string& machine) {
  table.allow({"command", "image", "replicas", "cpu", "cores", "cpus", "memory", "gpus",
               "max_per_node", "limits", "require", "env", "cwd", "scratch", "warmup",
               "log_limit"});
  ServiceSpec spec{.name = table.name(),
                   .replicas = table.count("replicas", 0, most_replicas).value_or(1),
                   .command = read_command(table, home),
                   .requirements = {read_needs(table), table.texts("require")},
                   .limits = read_limits(table)};
  spec.warmup = table.quantity<Duration>("warmup").value_or(spec.warmup);
  if (!spec.command.folder.empty()) {
    spec.requirements.folder = spec.command.folder;
    spec.requirements.machine = machine;
  }
  if (!spec.command.image.empty()) {
    spec.requirements.tags.emplace_back(container_tag);
  }
  return spec;
}

Rescheduling read_rescheduling(const Section& table, const fs::path& folder) {
  table.allow(
      {"policy", "interval", "cooldown", "moves_per_hour", "high", "low", "smoothing", "model"});
  Rescheduling settings = default_rescheduling();
  settings.policy = table.one_of("policy", policy_names()).value_or(settings.policy);
  settings.interval = table.quantity<Duration>("interval").value_or(settings.interval);
  table.blaming("interval", [&] { check_interval(settings.interval); });
  settings.cooldown = table.quantity<Duration>("cooldown").value_or(settings.cooldown);
  settings.moves_per_hour = table.count("moves_per_hour", 1, 1'000'000).value_or(0);
  settings.high = table.number("high", 0, 2).value_or(settings.high);
  settings.low =
      table.number("low", 0, settings.high).value_or(std::min(settings.low, settings.high));
  settings.smoothing = table.count("smoothing", 1, Series::window).value_or(settings.smoothing);
  if (const std::optional<std::string> model = table.text("model")) {
    settings.model = table.blaming("model", [&] { return read_model(folder / *model); });
  }
  return settings;
}

}  // namespace

std::string read_model(const fs::path& file) {
  const std::string text = read_file(file, Bytes{200'000});
  try {
    if (text.empty()) {
      throw InputError("it is empty; `gridq service train` writes a model");
    }
    return Model::load(text).save();
  } catch (const InputError& error) {
    throw InputError(Origin{file}, error.what());
  }
}

ApplyServices parse_service_file(std::string text, const fs::path& file,
                                 const std::string& machine) {
  const Section top = Section::parse(std::move(text), file);
  top.allow({"version", "service", "rescheduler"});
  if (top.count("version", 0, 1'000'000).value_or(1) != 1) {
    top.refuse("version", "this gridq reads version 1");
  }
  const fs::path folder = fs::absolute(file).parent_path();
  ApplyServices request{.has_rescheduling = top.has("rescheduler")};
  for (const Section& table : top.named_tables("service")) {
    top.table("service").blaming(table.name(), [&] { check_service_name(table.name()); });
    request.services.push_back(read_service(table, folder, machine));
  }
  if (request.has_rescheduling) {
    request.rescheduling = read_rescheduling(top.table("rescheduler"), folder);
  } else if (request.services.empty()) {
    throw InputError(Origin{file}, "it declares nothing; add a table like [service.web]");
  }
  return request;
}

}  // namespace gridq::services
