// scale, suspend, resume and remove.
#include <fmt/core.h>

#include <set>

#include "cli/grid_flags.hpp"
#include "cli/service/list.hpp"
#include "cli/service/verbs.hpp"
#include "client/grid_choice.hpp"
#include "services/rules.hpp"

namespace gridq::cli::service {
namespace {

Action declare_for_each(Flags& flags, AdjustService::Action action, std::string_view outcome) {
  struct Options {
    GridChoice grid;
    std::vector<std::string> names;
  };
  auto options = std::make_shared<Options>();
  flags.option("services", "NAME", options->names, "One service or more");
  declare(flags, options->grid);
  return [options, action, outcome] {
    if (options->names.empty()) {
      throw InputError("name a service; `gridq service list` shows them");
    }
    const auto client = options->grid.connect();
    const auto status = client->ask<Status>(GetStatus{});
    std::set<std::string> names;
    for (const std::string& name : options->names) {
      names.insert(service_named(status, name).name);  // So that a slip changes none of them.
    }
    for (const std::string& name : names) {
      client->ask<Done>(AdjustService{name, action});
      fmt::print(stderr, "{} {}.\n", name, outcome);
    }
    return ExitCode::success;
  };
}

}  // namespace

Action declare_scale(Flags& flags) {
  struct Options {
    GridChoice grid;
    AdjustService request{.action = AdjustService::Action::scale};
  };
  auto options = std::make_shared<Options>();
  flags.option("service", "NAME", options->request.name, "A service");
  flags.require("service");
  flags.integer("replicas", options->request.replicas, 0U, services::most_replicas,
                "How many; those with the highest numbers stop first");
  flags.require("replicas");
  declare(flags, options->grid);
  return [options] {
    const AdjustService& request = options->request;
    options->grid.connect()->ask<Done>(request);
    fmt::print(stderr, "{} is scaled to {}.\n", request.name, request.replicas);
    return ExitCode::success;
  };
}

Action declare_suspend(Flags& flags) {
  return declare_for_each(flags, AdjustService::Action::suspend,
                          "stands still, and keeps its memory");
}

Action declare_resume(Flags& flags) {
  return declare_for_each(flags, AdjustService::Action::resume, "goes on");
}

Action declare_remove(Flags& flags) {
  return declare_for_each(flags, AdjustService::Action::remove, "is removed");
}

}  // namespace gridq::cli::service
