#include "web/dashboard/grid_tables.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <numeric>

#include "base/units.hpp"
#include "client/in_use.hpp"
#include "client/outcomes.hpp"
#include "client/pool_status.hpp"

namespace gridq::web {
namespace {

constexpr std::size_t most_agents_drawn = 120;
constexpr std::size_t most_bars = 24;

Cell meter_of(const std::string& used, const std::string& all, double share) {
  return {.text = used + " of " + all, .share = share};
}

}  // namespace

void add_topology(Body& body, const Status& status) {
  nlohmann::json agents = nlohmann::json::array();
  for (const AgentStatus& agent : status.agents) {
    if (agent.role != Role::client && agents.size() < most_agents_drawn) {
      agents.push_back({{"name", agent.name},
                        {"role", gridq::to_text(agent.role)},
                        {"state", agent.state},
                        {"neighbours", agent.neighbours},
                        {"cores", agent.capacity.cores},
                        {"running", agent.counts.running},
                        {"waiting", agent.counts.waiting}});
    }
  }
  add_block(body, "topology", agents);
}

Chart share_chart(const Status& status) {
  Chart chart{.kind = Chart::Kind::stacked_bars,
              .title = "Shares of the cores, as of each resource's last result",
              .x_label = "Resource",
              .y_label = "Share when all classes are busy (%)",
              .y_most = 100};
  for (const ClassStatus& one : status.classes) {
    chart.series.push_back({one.name});
  }
  for (const AgentStatus& agent : status.agents) {
    const double sum = std::accumulate(agent.shares.begin(), agent.shares.end(), 0.0);
    if (sum > 0 && agent.shares.size() == chart.series.size() &&
        chart.categories.size() < most_bars) {
      chart.categories.push_back(agent.name);
      for (std::size_t i = 0; i < agent.shares.size(); ++i) {
        chart.series[i].y.push_back(100 * agent.shares[i] / sum);
      }
    }
  }
  return chart;
}

Table class_table(const Status& status) {
  Table table{
      {"Class", ">Deadline", ">Waiting", ">Running", ">Ended", ">Failed", ">In time", ">CPU time"}};
  for (const ClassStatus& one : status.classes) {
    table.rows.push_back({one.name, one.deadline < forever ? gridq::to_text(one.deadline) : "",
                          std::to_string(one.counts.waiting), std::to_string(one.counts.running),
                          std::to_string(one.counts.ended()), std::to_string(one.counts.failed),
                          share_in_time(one.counts), gridq::to_text(one.cpu)});
  }
  return table;
}

List resource_list(const Visit& visit, const Status& status) {
  List list{.title = "Resources",
            .headings = {"Resource", "State", "Cores", "Memory", "GPUs", ">Running", ">Waiting",
                         "Tags", "~Remark"},
            .empty = "None has joined yet."};
  for (const AgentStatus& agent : status.agents) {
    if (agent.role != Role::resource) {
      continue;
    }
    std::vector<Cell>& row = list.rows.emplace_back(list.headings.size());
    row[0] = short_cell(agent.name, 20);
    row[0].href = visit.link("/jobs", {{"resource", agent.name}});
    row[1] = {.text = agent.state,
              .tone = agent.state == "up" ? Cell::Tone::good : Cell::Tone::warn};
    row.back() = {agent.remark};
    if (const Capacity& has = agent.capacity; has.cores > 0) {
      const Needs& used = agent.used;
      row[2] = meter_of(fmt::format("{:g}", cores_in(used)), std::to_string(has.cores),
                        cores_in(used) / has.cores);
      row[3] = meter_of(gridq::to_text(used.memory), gridq::to_text(has.memory),
                        used.memory / std::max(has.memory, Bytes{1}));
      row[4] = has.gpus > 0 ? meter_of(fmt::format("{:g}", gpus_in(used)), std::to_string(has.gpus),
                                       gpus_in(used) / has.gpus)
                            : Cell{};
      row[5] = {std::to_string(agent.counts.running)};
      row[6] = {std::to_string(agent.counts.waiting)};
      row[7] = {fmt::format("{}", fmt::join(has.tags, ", "))};
    }
  }
  return list;
}

Table pool_table(const Status& status) {
  Table table{{"Pool", ">Running", ">Starting", ">Stopping", ">Spent", ">A start takes", "Remark"}};
  for (const PoolStatus& pool : status.pools) {
    table.rows.push_back(cells_of(pool));
  }
  return table;
}

Table replica_table(const Status& status) {
  Table table{{"Service", ">Replica", "State", "Resource", ">Cores used", ">Memory", ">Restarts",
               "Remark"}};
  for (const ServiceStatus& service : status.services) {
    if (service.runs.empty()) {
      table.rows.push_back(
          {service.name, "", service.suspended ? "suspended" : "no replicas", "", "", "", "", ""});
    }
    for (const ReplicaStatus& run : service.runs) {
      const bool measured = run.memory > Bytes{};
      table.rows.push_back({service.name, fmt::format("{} of {}", run.number, service.replicas),
                            run.state, run.resource, measured ? fmt::format("{:.2f}", run.cpu) : "",
                            measured ? gridq::to_text(run.memory) : "",
                            std::to_string(run.restarts), run.remark});
    }
  }
  return table;
}

}  // namespace gridq::web
