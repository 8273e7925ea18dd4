#include <fmt/format.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include "base/strings.hpp"
#include "base/text_table.hpp"
#include "base/units.hpp"
#include "cli/grid_flags.hpp"
#include "cli/service/list.hpp"
#include "cli/verbs.hpp"
#include "client/in_use.hpp"
#include "client/outcomes.hpp"
#include "client/pool_status.hpp"
#include "client/user_status.hpp"

namespace gridq::cli {
namespace {

using Json = nlohmann::ordered_json;

struct StatusOptions {
  GridChoice grid;
  bool watch = false;
  bool json = false;
};

struct View {
  Status status;
  std::map<std::string, pid_t> pids;
};

/// What the broker says, if there is one, and what this machine knows better.
View look(const live::StateFolder& state, Client* client) {
  View view{client != nullptr ? client->ask<Status>(GetStatus{}) : Status{}};
  std::vector<AgentStatus>& agents = view.status.agents;
  for (const live::LocalAgent& local : state.agents()) {
    const auto known = std::ranges::find(agents, local.name, &AgentStatus::name);
    if (known == agents.end() && local.elsewhere) {
      agents.push_back({local.name, local.role, "up", "on " + *local.elsewhere, {.cores = 0}});
    } else if (known == agents.end() && (local.pid || client == nullptr)) {
      agents.push_back({local.name, local.role, local.pid ? "up" : "down", "", {.cores = 0}});
    } else if (known != agents.end() && local.pid && local.role == Role::broker) {
      known->state = "up";  // Brokers need no path to each other.
    }
    if (local.pid) {
      view.pids[local.name] = *local.pid;
    }
  }
  return view;
}

bool offers_cores(const AgentStatus& agent) {
  return agent.role == Role::resource && agent.capacity.cores > 0;
}

double cpu_share(const ClassStatus& one, const Status& status) {
  Duration all;
  for (const ClassStatus& other : status.classes) {
    all += other.cpu;
  }
  return all > Duration{} ? one.cpu / all : 0;
}

Json as_json(const View& view) {
  Json agents = Json::array();
  for (const AgentStatus& agent : view.status.agents) {
    Json& json = agents.emplace_back(
        Json{{"name", agent.name}, {"role", gridq::to_text(agent.role)}, {"state", agent.state}});
    if (view.pids.contains(agent.name)) {
      json["pid"] = view.pids.at(agent.name);
    }
    if (const Capacity& has = agent.capacity; offers_cores(agent)) {
      json.update({{"cores", has.cores},
                   {"memory", has.memory.value()},
                   {"gpus", has.gpus},
                   {"cores_used", cores_in(agent.used)},
                   {"memory_used", agent.used.memory.value()},
                   {"gpus_used", gpus_in(agent.used)},
                   {"tags", has.tags},
                   {"price", has.price},
                   {"enforcement", has.enforcement},
                   {"running", agent.counts.running},
                   {"waiting", agent.counts.waiting},
                   {"remark", agent.remark}});
      if (!agent.pool.empty()) {
        json["pool"] = agent.pool;
      }
      for (std::size_t i = 0; i < std::min(agent.shares.size(), view.status.classes.size()); ++i) {
        json["shares"][view.status.classes[i].name] = agent.shares[i];
      }
    } else if (!agent.remark.empty()) {
      json["remark"] = agent.remark;
    }
  }
  const std::string& trouble =
      view.status.trouble.empty() ? view.status.output_trouble : view.status.trouble;
  Json classes = Json::array();
  for (const ClassStatus& one : view.status.classes) {
    classes
        .emplace_back(
            Json{{"name", one.name},
                 {"deadline", one.deadline < forever ? Json(one.deadline.value()) : Json{}},
                 {"weight", one.weight},
                 {"reserve", one.reserve},
                 {"cpu_share", cpu_share(one, view.status)}})
        .update(to_json(one.counts));
  }
  return {{"placement", view.status.placement},
          {"sharing", view.status.sharing},
          {"agents", agents},
          {"classes", classes},
          {"users", users_json(view.status)},
          {"pools", pools_json(view.status)},
          {"starts_paused", view.status.starts_paused},
          {"rescheduler", view.status.rescheduler},
          {"services", service::services_json(view.status.services)},
          {"trouble", trouble.empty() ? Json{} : Json(trouble)},
          {"dropped_messages", view.status.dropped}};
}

std::string agents_table(const View& view) {
  TextTable table{{"agent", "role", "state", ">pid", ">cores used", ">memory used", ">running",
                   ">waiting", "shares by", ""}};
  for (const AgentStatus& agent : view.status.agents) {
    std::vector<std::string> row{
        agent.name, std::string{gridq::to_text(agent.role)}, agent.state,
        view.pids.contains(agent.name) ? std::to_string(view.pids.at(agent.name)) : ""};
    if (const Capacity& has = agent.capacity; offers_cores(agent)) {
      const std::string gpus =
          has.gpus > 0 ? fmt::format("{:g} of {} GPUs ", gpus_in(agent.used), has.gpus) : "";
      row.insert(
          row.end(),
          {fmt::format("{:g} of {}", cores_in(agent.used), has.cores),
           fmt::format("{} of {}", gridq::to_text(agent.used.memory), gridq::to_text(has.memory)),
           std::to_string(agent.counts.running), std::to_string(agent.counts.waiting),
           has.enforcement,
           std::string{
               trim(fmt::format("{}{} {}", gpus, fmt::join(has.tags, ","), agent.remark))}});
    }
    row.resize(10);
    if (!offers_cores(agent)) {
      row.back() = agent.remark;
    }
    table.add(std::move(row));
  }
  return table.text();
}

std::string classes_table(const Status& status) {
  TextTable table{
      {"class", ">deadline", ">waiting", ">running", ">ended", ">in time", ">cpu share"}};
  for (const ClassStatus& one : status.classes) {
    const Counts& counts = one.counts;
    table.add({one.name, one.deadline < forever ? gridq::to_text(one.deadline) : "",
               std::to_string(counts.waiting), std::to_string(counts.running),
               std::to_string(counts.ended()), share_in_time(counts),
               fmt::format("{:.0f}%", 100 * cpu_share(one, status))});
  }
  return fmt::format("\n{}\nPlacement: {}. Sharing: {}.\n", table.text(),
                     printable(status.placement), printable(status.sharing));
}

std::string services_table(const Status& status) {
  return status.services.empty()
             ? ""
             : fmt::format("\n{}\nRescheduler: {}.\n", service::summary_table(status.services),
                           printable(status.rescheduler));
}

ExitCode status(const StatusOptions& options) {
  const live::StateFolder state = options.grid.state();
  const std::shared_ptr<Client> client = options.grid.try_connect();
  while (true) {
    const View view = look(state, client.get());
    if (options.json) {
      fmt::print("{}\n", as_json(view).dump(options.watch ? -1 : 2, ' ', false,
                                            Json::error_handler_t::replace));
    } else {
      const bool redraw = options.watch && ::isatty(STDOUT_FILENO) != 0;
      fmt::print("{}{}{}", redraw ? "\x1b[H\x1b[2J" : "", agents_table(view),
                 client ? pools_text(view.status) + classes_table(view.status) +
                              users_text(view.status) + services_table(view.status)
                        : "");
    }
    if (!view.status.trouble.empty()) {
      fmt::print(stderr, "The broker takes and starts no jobs until it can store them: {}\n",
                 printable(view.status.trouble));
    }
    if (!client && view.pids.empty()) {
      fmt::print(stderr, "Nothing runs in {}{}. `gridq up --detach` starts it.\n",
                 state.path().string(), live::is_on_network(state.path()) ? " on this host" : "");
      return ExitCode::failed;
    }
    if (!options.watch || !client) {
      return ExitCode::success;
    }
    std::fflush(stdout);
    client->pause(Duration{1});
  }
}

}  // namespace

Action declare_status(Flags& flags) {
  auto options = std::make_shared<StatusOptions>();
  flags.flag("--watch", options->watch, "Show it anew every second");
  flags.flag("--json", options->json, "Print it as JSON");
  declare(flags, options->grid);
  return [options] { return status(*options); };
}

}  // namespace gridq::cli
