#include "web/dashboard/views.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <numeric>
#include <ranges>

#include "base/strings.hpp"
#include "base/units.hpp"
#include "client/outcomes.hpp"
#include "client/reasons.hpp"

namespace gridq::web {
namespace {

constexpr std::uint64_t latest_jobs = 20;
constexpr std::size_t most_agents_drawn = 120;
constexpr std::size_t most_bars = 24;
constexpr std::size_t most_tasks_listed = 200;

std::string as_text(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::vector<Figure> headline(const Status& status) {
  Counts all;
  for (const ClassStatus& one : status.classes) {
    all.waiting += one.counts.waiting;
    all.running += one.counts.running;
    all.completed += one.counts.completed;
    all.late += one.counts.late;
    all.failed += one.counts.failed;
    all.expired += one.counts.expired;
  }
  std::uint64_t resources = 0;
  std::uint64_t up = 0;
  std::uint64_t cores = 0;
  for (const AgentStatus& agent : status.agents) {
    if (agent.role == Role::resource && agent.state != "revoked") {
      ++resources;
      up += agent.state == "up" ? 1 : 0;
      cores += agent.state == "up" ? agent.capacity.cores : 0;
    }
  }
  const std::string in_time = share_in_time(all);
  return {{fmt::format("{} of {}", up, resources),
           fmt::format("resources take jobs, with {} cores", cores)},
          {std::to_string(all.running), "tasks run"},
          {std::to_string(all.waiting), "tasks wait"},
          {in_time.empty() ? "–" : in_time, "completed in time, since the broker started"},
          {printable(status.placement + " / " + status.sharing), "placement / sharing"}};
}

std::string topology(const Status& status) {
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
  return as_text(agents);
}

Chart shares(const Status& status) {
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

Table classes(const Status& status) {
  Table table{{"Class", ">Deadline", ">Waiting", ">Running", ">Ended", ">In time", ">CPU time"}};
  for (const ClassStatus& one : status.classes) {
    table.rows.push_back({one.name, one.deadline < forever ? gridq::to_text(one.deadline) : "",
                          std::to_string(one.counts.waiting), std::to_string(one.counts.running),
                          std::to_string(one.counts.ended()), share_in_time(one.counts),
                          gridq::to_text(one.cpu)});
  }
  return table;
}

Table resources(const Status& status) {
  Table table{{"Resource", "State", ">Cores", ">Memory", ">GPUs", ">Running", ">Waiting", "Tags",
               "Remark"}};
  for (const AgentStatus& agent : status.agents) {
    if (const Capacity& has = agent.capacity; agent.role == Role::resource && has.cores > 0) {
      table.rows.push_back({agent.name, agent.state, std::to_string(has.cores),
                            gridq::to_text(has.memory), std::to_string(has.gpus),
                            std::to_string(agent.counts.running),
                            std::to_string(agent.counts.waiting),
                            fmt::format("{}", fmt::join(has.tags, ", ")), agent.remark});
    } else if (agent.role == Role::resource) {
      table.rows.push_back({agent.name, agent.state, "", "", "", "", "", "", agent.remark});
    }
  }
  return table;
}

Table replicas(const Status& status) {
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

/// A table whose first column links to each job's page.
std::string latest(Client& client) {
  constexpr JobId highest{std::numeric_limits<std::int64_t>::max()};
  Table table{{"Job", "User", "Name", "Class", "State", "Why"}};
  const auto newest = client.ask<Found>(Find{{}, highest, true, true}).jobs;
  const auto last = newest.empty() ? 0 : static_cast<std::uint64_t>(newest[0].id);
  const auto found = client.ask<Found>(
      Find{JobId{last - std::min(last, latest_jobs - 1)}, JobId{last}, false, true});
  for (const JobInfo& job : found.jobs | std::views::reverse) {
    // Finding the task to explain can take a huge array seconds; its own page does that.
    const bool is_huge = job.counts.ended() > 10'000;
    const Explanation why = is_huge ? Explanation{} : ask_why(client, {job});
    const std::vector<std::string> details = details_of(why);
    table.rows.push_back(
        {label_of(job.id), job.user, printable(job.terms.name), job.class_name,
         job.is_array ? describe(job.counts) : state_and_cause({why.record}),
         why.reason.empty() && !details.empty() ? details[0] : printable(why.reason)});
  }
  return as_text({{"headings", table.headings}, {"rows", table.rows}});
}

}  // namespace

Body grid_view(Client& client, const Status& status, const Trend& trend) {
  Body body;
  if (!status.trouble.empty()) {
    body.custom("alarm", as_text("The broker takes and starts no jobs until it can store them: " +
                                 status.trouble));
  }
  body.figures(headline(status));
  body.custom("topology", topology(status));
  body.chart(shares(status));
  body.chart(trend.queues());
  body.chart(trend.outcomes());
  body.table(classes(status));
  body.table(resources(status));
  if (!status.services.empty()) {
    body.heading("Services");
    body.table(replicas(status));
  }
  body.heading("Latest jobs");
  body.custom("jobs", latest(client));
  return body;
}

Body job_view(Client& client, const std::string& id) {
  Selection selection;
  selection.words = {id};
  const Selected selected = selection.resolve(client).at(0);
  const JobInfo& job = selected.job;
  const Explanation why = ask_why(client, selected);
  Body body;
  body.figures(
      {{printable(job.terms.name), "name"},
       {job.user, "user"},
       {job.class_name, "class"},
       {job.terms.deadline < forever ? gridq::to_text(job.terms.deadline) : "none", "deadline"},
       {describe(job.counts), "tasks"}});
  body.heading(fmt::format("{} {}", label_of(job, why.record.tasks), state_and_cause(why)));
  for (const std::string& detail : details_of(why)) {
    body.note(detail);
  }
  Table tasks{{"Task", "State", "Resource", ">Tries", ">Ran", ">CPU time"}};
  client.each_record({selected.target()}, [&](const TaskRecord& record) {
    const bool ran = record.usage.wall > Duration{};
    tasks.rows.push_back({label_of(job, record.tasks), state_and_cause({record}), record.resource,
                          std::to_string(record.tries.starts),
                          ran ? gridq::to_text(record.usage.wall) : "",
                          ran ? gridq::to_text(record.usage.cpu) : ""});
    return tasks.rows.size() < most_tasks_listed;
  });
  body.custom("jobs", as_text({{"headings", tasks.headings}, {"rows", tasks.rows}}));
  return body;
}

}  // namespace gridq::web
