#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/units.hpp"
#include "client/forecasts.hpp"
#include "client/in_use.hpp"
#include "client/outcomes.hpp"
#include "web/dashboard/grid_tables.hpp"
#include "web/dashboard/job_rows.hpp"
#include "web/dashboard/pages.hpp"

namespace gridq::web {
namespace {

constexpr std::uint32_t troubles_listed = 5;
constexpr std::uint32_t latest_listed = 10;
constexpr std::size_t most_timeline_rows = 24;

/// The jobs that an operator should look at for one reason.
struct Trouble {
  std::string title;
  std::string state;
  Cell::Tone tone{};
  Found found;
};

std::vector<Trouble> troubles_of(Client& client) {
  const auto newest = [&](JobMark mark) {
    return client.ask<Found>(Search{.states = bit_of(mark), .limit = troubles_listed});
  };
  std::vector<Trouble> troubles;
  troubles.push_back({"Failed", "failed", Cell::Tone::bad, newest(JobMark::failed)});
  troubles.push_back({"At risk", "at-risk", Cell::Tone::warn, newest(JobMark::at_risk)});
  troubles.push_back({"Stuck", "stuck", Cell::Tone::warn, newest(JobMark::stuck)});
  return troubles;
}

void add_headline(Body& body, const Visit& visit, const Status& status, const Overview& overview,
                  const std::vector<Trouble>& troubles) {
  const auto jobs_in = [&](const std::string& state) {
    return visit.link("/jobs", {{"state", state}});
  };
  std::vector<Cell> tiles;
  tiles.reserve(troubles.size());
  for (const auto& [title, state, tone, found] : troubles) {
    tiles.push_back({std::to_string(found.matches), jobs_in(state),
                     found.matches > 0 ? tone : Cell::Tone::plain,
                     fmt::format("{} {}", found.matches == 1 ? "job" : "jobs",
                                 state == "at-risk" ? "at risk" : state)});
  }
  UserLoad all;
  for (const UserLoad& user : overview.users) {
    all.running += user.running;
    all.waiting += user.waiting;
  }
  std::uint64_t resources = 0;
  std::uint64_t up = 0;
  bool any_down = false;
  for (const AgentStatus& agent : status.agents) {
    if (agent.role == Role::resource && agent.state != "revoked") {
      ++resources;
      up += agent.state == "up" ? 1 : 0;
      any_down = any_down || agent.state == "down";
    }
  }
  tiles.push_back({std::to_string(all.running), jobs_in("running"), {}, "tasks run"});
  tiles.push_back({std::to_string(all.waiting), jobs_in("waiting"), {}, "tasks wait"});
  tiles.push_back({fmt::format("{} of {}", up, resources), "",
                   any_down ? Cell::Tone::bad : Cell::Tone::plain, "resources up"});
  add_tiles(body, tiles);
}

void add_trouble(Body& body, Client& client, const Visit& visit, const Trouble& trouble) {
  List list = job_list(trouble.title);
  list.headings.emplace_back("~Why");
  for (const JobInfo& job : trouble.found.jobs) {
    std::vector<Cell>& row = list.rows.emplace_back(job_row(visit, {job}));
    std::vector<std::string> sentences =
        forecast_sentences(job.forecast, job.terms.requirements.needs);
    if (trouble.state == "at-risk" && sentences.size() > 1) {
      row.push_back({fmt::format("{}", fmt::join(sentences.begin() + 1, sentences.end(), " "))});
    } else {
      row.push_back(cause_cell(client, {job}));
    }
  }
  if (trouble.found.more) {
    list.links = {{fmt::format("All {}", trouble.found.matches),
                   visit.link("/jobs", {{"state", trouble.state}})}};
  }
  if (!list.rows.empty()) {
    add_list(body, list);
  }
}

void add_timeline(Body& body, const Visit& visit, const Status& status, const Overview& overview) {
  constexpr std::array kinds{"completed", "failed", "stopped", "running", "paused", "expected"};
  const auto from_now = [&](double time) { return std::round((time - overview.now) * 100) / 100; };
  std::map<std::string, nlohmann::json> bars;
  for (const Stint& stint : overview.stints) {
    const std::string id =
        label_of(stint.task.job) + (stint.task.task > 0 ? fmt::format(".{}", stint.task.task) : "");
    bars[stint.resource].push_back({{"id", id},
                                    {"name", stint.name},
                                    {"href", job_link(visit, id).href},
                                    {"kind", kinds.at(static_cast<std::size_t>(stint.kind))},
                                    {"from", from_now(stint.from)},
                                    {"to", from_now(stint.to)},
                                    {"cpus", stint.cpus}});
  }
  nlohmann::json rows = nlohmann::json::array();
  std::size_t left_out = 0;
  const bool has_room_for_idle = status.agents.size() <= most_timeline_rows;
  for (const AgentStatus& agent : status.agents) {
    if (agent.role != Role::resource || agent.capacity.cores == 0) {
      continue;
    }
    if (rows.size() == most_timeline_rows || !(has_room_for_idle || bars.contains(agent.name))) {
      ++left_out;
      continue;
    }
    rows.push_back(
        {{"name", cell_json({agent.name, visit.link("/jobs", {{"resource", agent.name}})})},
         {"cores", agent.capacity.cores},
         {"bars", bars.try_emplace(agent.name, nlohmann::json::array()).first->second}});
  }
  add_block(
      body, "timeline",
      {{"title", "Timeline"},
       {"rows", rows},
       {"note", left_out > 0 ? fmt::format("{} more resources are not drawn.", left_out) : ""}});
}

List user_list(const Visit& visit, const Status& status, const Overview& overview) {
  double cores = 0;
  for (const AgentStatus& agent : status.agents) {
    cores += agent.role == Role::resource && agent.state != "down" ? agent.capacity.cores : 0;
  }
  List list{.title = "Who uses what",
            .headings = {"User", "Cores", ">Memory", ">GPUs", ">Running", ">Waiting"},
            .empty = "Nobody has open jobs."};
  for (const auto& [user, used, running, waiting] : overview.users) {
    list.rows.push_back({{user, visit.link("/jobs", {{"user", user}})},
                         {.text = fmt::format("{:g} of {:g}", cores_in(used), cores),
                          .share = cores_in(used) / std::max(cores, 1.0)},
                         {gridq::to_text(used.memory)},
                         {fmt::format("{:g}", gpus_in(used))},
                         {std::to_string(running)},
                         {std::to_string(waiting)}});
  }
  return list;
}

List latest_list(Client& client, const Visit& visit) {
  List list = job_list("Latest jobs");
  list.headings.emplace_back("~Why");
  list.empty = "There are none yet.";
  const auto found = client.ask<Found>(Search{.limit = latest_listed});
  for (const JobInfo& job : found.jobs) {
    list.rows.push_back(job_row(visit, {job}));
    list.rows.back().push_back(cause_cell(client, {job}));
  }
  if (found.more) {
    list.links = {{fmt::format("All {}", found.matches), visit.link("/jobs")}};
  }
  return list;
}

}  // namespace

void grid_page(Client& client, const Visit& visit, const Status& status, const Trend& trend,
               Body& body) {
  if (!status.trouble.empty()) {
    body.alarm("The broker takes and starts no jobs until it can store them: " + status.trouble);
  }
  if (status.starts_paused) {
    body.alarm("An operator has paused all starts.");
  }
  const auto overview = client.ask<Overview>(GetOverview{});
  const std::vector<Trouble> troubles = troubles_of(client);
  add_headline(body, visit, status, overview, troubles);
  add_search_form(body, visit);
  for (const Trouble& trouble : troubles) {
    add_trouble(body, client, visit, trouble);
  }
  add_timeline(body, visit, status, overview);
  add_list(body, user_list(visit, status, overview));
  add_list(body, resource_list(visit, status));
  if (!status.pools.empty()) {
    body.heading("Pools");
    body.table(pool_table(status));
  }
  add_list(body, latest_list(client, visit));
  if (!status.services.empty()) {
    body.heading("Services");
    body.table(replica_table(status));
  }
  body.chart(trend.queues());
  body.chart(trend.outcomes());
  body.heading(
      fmt::format("The grid, under {} placement and {} sharing", status.placement, status.sharing));
  body.table(class_table(status));
  add_topology(body, status);
  body.chart(share_chart(status));
}

}  // namespace gridq::web
