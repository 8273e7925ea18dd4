#include "plugins/load.hpp"

#include <fmt/core.h>

#include "agents/config/parts.hpp"
#include "base/strings.hpp"
#include "plugins/library.hpp"

namespace gridq::plugins {
namespace {

namespace fs = std::filesystem;

bool is_among(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

void check_name(const Plugged& plugged, const std::vector<Plugged>& earlier) {
  const auto refuse = [&](std::string_view problem) {
    throw InputError(fmt::format(R"({} has a policy "{}", {}; rename it)",
                                 printable(plugged.library.string()), printable(plugged.name),
                                 problem));
  };
  const PolicyNames built_in = Policies{}.names();
  if (!is_agent_name(plugged.name)) {
    refuse("but a name has up to 64 letters, digits, - and _");
  }
  if (is_among(built_in.placements, plugged.name) || is_among(built_in.sharings, plugged.name)) {
    refuse("and so has gridq");
  }
  if (plugged.name == "plugins" || is_among(config::policy_keys(), plugged.name)) {
    refuse("which is a key of [policy]");
  }
  if (const auto other = std::ranges::find(earlier, plugged.name, &Plugged::name);
      other != earlier.end()) {
    refuse("and so has " + printable(other->library.string()));
  }
}

/// `table` is `[policy]`.
Policies policies_from(const std::vector<fs::path>& libraries, const Section& table,
                       const OnFault& on_fault) {
  std::vector<Plugged> all;
  table.blaming("plugins", [&] {
    for (const fs::path& library : libraries) {
      for (Plugged& plugged : open_library(library)) {
        check_name(plugged, all);
        all.push_back(std::move(plugged));
      }
    }
  });
  std::vector<std::string> keys = config::policy_keys();
  keys.emplace_back("plugins");
  std::ranges::transform(all, std::back_inserter(keys), &Plugged::name);
  table.allow(keys);

  Policies policies;
  for (Plugged& plugged : all) {
    plugged.read_parameters(table.table(plugged.name));
    plugged.on_fault = on_fault;
    const auto shared = std::make_shared<const Plugged>(std::move(plugged));
    if (shared->make_placement != nullptr) {
      policies.placements.entries.push_back(
          {shared->name, std::bind_front(adapt_placement, shared)});
    }
    if (shared->make_sharing != nullptr) {
      policies.sharings.entries.push_back({shared->name, std::bind_front(adapt_sharing, shared)});
    }
  }
  return policies;
}

}  // namespace

void end_run(const std::string& problem) { throw std::runtime_error(problem); }

Loaded load(const std::string& text, const fs::path& file,
            const std::vector<std::string>& overrides, const OnFault& on_fault) {
  const Section table = Section::parse(text, file.string(), overrides).table("policy");
  if (!table.has("plugins")) {
    return {};
  }
  std::vector<fs::path> libraries;
  for (const std::string& path : table.texts("plugins")) {
    libraries.push_back(fs::absolute(file).parent_path() / path);
  }
  return {policies_from(libraries, table, on_fault), libraries};
}

GridConfig checked_config(const std::string& text, const fs::path& file,
                          const std::vector<std::string>& overrides) {
  return parse_config(text, file, overrides, load(text, file, overrides).policies.names());
}

Invited load_invited(const std::string& text, const fs::path& file, const fs::path& folder,
                     const OnFault& on_fault) {
  const Section top = Section::parse(text, file.string());
  const Section table = top.table("policy");
  Invited invited;
  if (const auto sharing = table.text("sharing");
      sharing && !is_among(invited.policies.sharings.names(), *sharing)) {
    std::vector<fs::path> libraries;
    for (const fs::path path : table.texts("plugins")) {
      libraries.push_back(folder / path.filename());
      if (!fs::exists(libraries.back())) {
        throw InputError(fmt::format(
            R"(the grid's sharing policy "{}" is a plugin; copy {} from the broker's host to {})",
            printable(*sharing), printable(path.string()), printable(libraries.back().string())));
      }
    }
    invited.policies = policies_from(libraries, table, on_fault);
  }

  invited.names = invited.policies.names();
  if (const auto placement = table.text("placement")) {
    invited.names.placements.push_back(*placement);
  }
  for (const char* const role : {"broker", "router", "resource"}) {
    for (const Section& agent : top.named_tables(role)) {
      if (const auto placement = agent.text("placement")) {
        invited.names.placements.push_back(*placement);
      }
      if (const auto sharing = agent.text("sharing")) {
        invited.names.sharings.push_back(*sharing);
      }
    }
  }
  table.one_of("sharing", invited.policies.sharings.names());
  return invited;
}

}  // namespace gridq::plugins
