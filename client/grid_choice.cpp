#include "client/grid_choice.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/strings.hpp"
#include "client/private_grid_watch.hpp"
#include "live/executors/table.hpp"
#include "live/grid/agent_plan.hpp"
#include "live/system/machine.hpp"
#include "plugins/load.hpp"

namespace gridq {
namespace {

namespace fs = std::filesystem;
using live::LocalAgent;

constexpr std::string_view private_config =
    R"(# This machine's private grid. After a change, run `gridq reload`.
version = 1

[broker.broker]

[resource.local]
)";

bool is_running(const LocalAgent& agent) { return agent.pid.has_value(); }

std::vector<live::Launch> launches_of(const live::StateFolder& state, const fs::path& file) {
  const GridConfig config = load_live_config(file);
  if (const auto before = state.config();
      before && *before != config.file && std::ranges::any_of(state.agents(), is_running)) {
    throw InputError(
        fmt::format("{} holds the running grid of {}; run `gridq down` first, or choose "
                    "another folder with --dir",
                    state.path().string(), before->string()));
  }
  std::vector<live::Launch> launches;
  for (const AgentConfig& agent : config.agents) {
    if (live::is_this_machine(agent.machine)) {
      launches.push_back({config.file, agent.name});
    }
  }
  if (launches.empty()) {
    throw InputError(Origin{file},
                     fmt::format(R"(no agent has machine = "{}", which is this one's name)",
                                 live::machine_name()));
  }
  state.remember(config.file);
  const fs::path keys = live::key_folder_of(config, state).path();
  if (live::make_missing_keys(config, state) > 0 && keys.parent_path() != state.path()) {
    fmt::print(stderr, "Made keys in {}. Every host needs a copy.\n", keys.string());
  }
  return launches;
}

/// The slot of the KeptConnection that lives, if one does.
std::shared_ptr<Client>* kept_client = nullptr;

std::shared_ptr<Client> client_for(live::Access access, bool is_owner) {
  const auto identity = [](const live::Access& of) {
    return std::tie(of.broker_key, of.keys.public_key);
  };
  if (kept_client == nullptr) {
    return std::make_shared<Client>(std::move(access), is_owner);
  }
  std::shared_ptr<Client>& kept = *kept_client;
  if (!kept || kept->has_given_up() || identity(kept->access()) != identity(access)) {
    kept.reset();
    kept = std::make_shared<Client>(std::move(access), is_owner);
  }
  return kept;
}

std::shared_ptr<Client> connect_as_owner(const live::StateFolder& state,
                                         const std::string& broker) {
  auto client = client_for(live::Access::load(state.owner_access(broker)), true);
  if (state.is_private()) {
    client->while_waiting([watch = PrivateGridWatch{state}]() mutable { watch.check(); });
  }
  return client;
}

std::string why_no_broker(const live::StateFolder& state) {
  for (const LocalAgent& agent : state.agents()) {
    if (agent.role == Role::broker && agent.elsewhere) {
      return fmt::format(
          "the broker {} of {} runs on {}; work there, or `gridq invite` yourself there and "
          "`gridq join` here with a GRIDQ_DIR of this host's own",
          agent.name, state.path().string(), printable(*agent.elsewhere));
    }
  }
  return fmt::format(
      "no broker runs in {}; start it with `gridq up --detach`, or reach another machine's with "
      "`gridq join`",
      state.path().string());
}

}  // namespace

KeptConnection::KeptConnection() { kept_client = &client_; }

KeptConnection::~KeptConnection() { kept_client = nullptr; }

std::shared_ptr<Client> GridChoice::try_connect() const {
  const live::StateFolder folder = state();
  if (broker.empty() && fs::exists(folder.client_access())) {
    return client_for(live::Access::load(folder.client_access()), false);
  }
  std::vector<std::string> names;
  for (const LocalAgent& agent : folder.agents()) {
    if (agent.role != Role::broker || !agent.pid || !fs::exists(folder.owner_access(agent.name))) {
      continue;
    }
    if (broker.empty() || broker == agent.name) {
      return connect_as_owner(folder, agent.name);
    }
    names.push_back(agent.name);
  }
  if (!names.empty()) {
    throw InputError(Origin{"--broker"}, fmt::format(R"(no broker "{}" runs here; {})",
                                                     printable(broker), suggest(broker, names)));
  }
  return nullptr;
}

std::shared_ptr<Client> GridChoice::connect() const {
  std::shared_ptr<Client> client = try_connect();
  if (!client) {
    throw std::runtime_error(why_no_broker(state()));
  }
  return client;
}

std::shared_ptr<Client> GridChoice::connect_or_start() const {
  const live::StateFolder folder = state();
  const std::vector<LocalAgent> agents = folder.agents();
  const bool whole = agents.size() >= 2 && std::ranges::all_of(agents, is_running);
  if (!whole && folder.is_private() && !bring_up(*this, prepare_launches(folder, {})).empty() &&
      ::isatty(STDERR_FILENO) != 0) {
    fmt::print(stderr, "Started a private grid on this machine. `gridq down` stops it.\n");
  }
  return connect();
}

GridConfig load_live_config(const fs::path& file) {
  return parse_live_config(read_file(file, largest_config), file);
}

GridConfig parse_live_config(const std::string& text, const fs::path& file) {
  GridConfig config = plugins::checked_config(text, fs::absolute(file).lexically_normal());
  live::check_executors(config);
  live::check_pools(config);
  config.drop_workers();
  live::check_dialling(config);
  return config;
}

std::vector<live::Launch> prepare_launches(const live::StateFolder& state,
                                           std::optional<fs::path> config) {
  if (config) {
    return launches_of(state, *config);
  }
  if (state.is_private() && !fs::exists(state.private_config())) {
    live::make_private_folder(state.path());
    live::save_private(state.private_config(), private_config);
  }
  config = state.is_private() ? state.private_config() : state.config();
  std::vector<live::Launch> launches =
      config ? launches_of(state, *config) : std::vector<live::Launch>{};
  for (const fs::path& access : state.joined_resources()) {
    launches.push_back({access, access.stem()});
  }
  return launches;
}

std::vector<std::string> bring_up(const GridChoice& grid,
                                  const std::vector<live::Launch>& launches) {
  constexpr Duration pause{0.005};
  constexpr int most_pauses = 400;
  std::vector<std::string> started = live::start_detached(grid.state(), launches);
  const auto is_awaited = [&](const AgentStatus& agent) {
    return agent.role != Role::broker && agent.state == "down" &&
           std::ranges::count(launches, agent.name, &live::Launch::name) > 0;
  };
  const std::shared_ptr<Client> client =
      fs::exists(grid.state().client_access()) ? nullptr : grid.try_connect();
  for (int pauses = 0; client && pauses < most_pauses; ++pauses) {
    if (std::ranges::none_of(client->ask<Status>(GetStatus{}).agents, is_awaited)) {
      break;
    }
    client->pause(pause);
  }
  return started;
}

}  // namespace gridq
