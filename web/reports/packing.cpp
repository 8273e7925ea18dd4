#include "web/reports/packing.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "base/strings.hpp"
#include "base/table_reader.hpp"
#include "base/text_table.hpp"
#include "base/words.hpp"

namespace gridq::packing {
namespace {

using Json = nlohmann::ordered_json;

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

/// New nodes are numbered. Beside given ones, they are marked as new.
std::vector<std::string> name_nodes(const Problem& problem, std::size_t count) {
  std::vector<std::string> names;
  names.reserve(count);
  for (const Node& node : problem.nodes) {
    names.push_back(node.name);
  }
  const std::set<std::string> taken{names.begin(), names.end()};
  for (std::size_t number = 1; names.size() < count; ++number) {
    if (auto name = fmt::format("{}{}", taken.empty() ? "" : "new-", number);
        !taken.contains(name)) {
      names.push_back(std::move(name));
    }
  }
  return names;
}

}  // namespace

Report::Report(const Study& study, const Options& options, const Plan& plan)
    : problem_(study.problem),
      resources_(study.resources),
      options_(options),
      plan_(plan),
      node_names_(name_nodes(problem_, plan.placement.nodes.size())) {
  for (std::size_t node = 0; node < node_names_.size(); ++node) {
    if (!plan.placement.nodes[node].empty()) {
      used_nodes_.push_back(node);
    }
  }
  for (const Node& node : problem_.nodes) {
    running_ = running_ || !node.running.empty();
  }
}

std::string Report::csv() const {
  std::string text = "node,app,replicas\n";
  for (const std::size_t node : used_nodes_) {
    for (const auto [app, replicas] : plan_.placement.nodes[node]) {
      text += fmt::format("{},{},{}\n", csv_cell(node_names_[node]),
                          csv_cell(problem_.apps[app].name), replicas);
    }
  }
  return text;
}

std::string Report::json(bool with_placement) const {
  const auto app_name = [&](AppIndex app) { return valid_utf8(problem_.apps[app].name); };
  const auto node_name = [&](std::optional<std::size_t> node) {
    return node ? Json(valid_utf8(node_names_[*node])) : Json();
  };
  Json resources = Json::array();
  for (const Resource& resource : resources_) {
    const Use use = use_of(resource, used_nodes_);
    resources.push_back({{"name", valid_utf8(resource.name)},
                         {"unit", unit_name(resource.unit)},
                         {"steps", resource.steps},
                         {"demand", demand_of(resource)},
                         {"placed", use.placed},
                         {"capacity", use.capacity},
                         {"utilization", use.share()}});
  }
  Json unplaced = Json::array();
  for (const auto [app, replicas] : plan_.placement.unplaced) {
    unplaced.push_back({{"app", app_name(app)}, {"replicas", replicas}});
  }
  Json result{{"nodes", plan_.nodes},
              {"lower_bound", plan_.lower_bound},
              {"gap", gap()},
              {"optimal", plan_.optimal()},
              {"algorithm", options_.algorithm},
              {"seed", options_.seed},
              {"timed_out", plan_.timed_out},
              {"apps", problem_.apps.size()},
              {"replicas", replicas_in(problem_)},
              {"moves", moves_in(plan_.changes)},
              {"resources", resources},
              {"unplaced", unplaced}};
  if (running_) {
    Json& changes = result["changes"] = Json::array();
    for (const Change& change : plan_.changes) {
      changes.push_back({{"app", app_name(change.app)},
                         {"replicas", change.replicas},
                         {"from", node_name(change.from)},
                         {"to", node_name(change.to)}});
    }
  }
  if (with_placement) {
    Json& rows = result["placement"] = Json::array();
    for (const std::size_t node : used_nodes_) {
      for (const auto [app, replicas] : plan_.placement.nodes[node]) {
        rows.push_back({{"node", node_name(node)}, {"app", app_name(app)}, {"replicas", replicas}});
      }
    }
  }
  return result.dump(2) + '\n';
}

std::string Report::text(bool with_placement) const {
  const std::string changes =
      plan_.changes.empty() ? "Nothing changes.\n\n" : as_text(change_table()) + '\n';
  return (with_placement ? as_text(node_table()) + '\n' : "") + (running_ ? changes : "") +
         as_text(resource_table()) + '\n' + verdict();
}

Report::Use Report::use_of(const Resource& resource, std::span<const std::size_t> nodes) const {
  Use tightest;
  for (std::size_t step = resource.first; step < resource.first + resource.steps; ++step) {
    __int128 demand = 0;
    __int128 capacity = 0;
    for (const std::size_t node : nodes) {
      capacity += capacity_of(problem_, node)[step];
      for (const auto [app, replicas] : plan_.placement.nodes[node]) {
        demand += __int128{problem_.apps[app].demand[step]} * replicas;
      }
    }
    const Use use{static_cast<double>(demand) / resource.scale,
                  static_cast<double>(capacity) / resource.scale};
    tightest = use.share() >= tightest.share() ? use : tightest;
  }
  return tightest;
}

double Report::demand_of(const Resource& resource) const {
  if (plan_.placement.unplaced.empty()) {
    return use_of(resource, used_nodes_).placed;
  }
  __int128 peak = 0;
  for (std::size_t step = resource.first; step < resource.first + resource.steps; ++step) {
    __int128 demand = 0;
    for (const auto& app : problem_.apps) {
      demand += __int128{app.demand[step]} * app.replicas;
    }
    peak = std::max(peak, demand);
  }
  return static_cast<double>(peak) / resource.scale;
}

double Report::gap() const {
  const std::size_t over = plan_.nodes - std::min(plan_.nodes, plan_.lower_bound);
  return over == 0 ? 0 : static_cast<double>(over) / static_cast<double>(plan_.lower_bound);
}

std::string Report::listing(const Contents& contents) const {
  std::vector<std::string> parts;
  for (const auto [app, replicas] : contents) {
    parts.push_back(printable(problem_.apps[app].name) +
                    (replicas > 1 ? fmt::format(" ×{}", replicas) : ""));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

web::Table Report::node_table() const {
  std::vector<std::string> headings{"node"};
  for (const Resource& resource : resources_) {
    headings.push_back(">" + resource.name);
  }
  headings.emplace_back("holds");
  web::Table table{headings};
  for (const std::size_t& node : used_nodes_) {
    std::vector<std::string> cells{node_names_[node]};
    for (const Resource& resource : resources_) {
      cells.push_back(percent(use_of(resource, {&node, 1}).share()));
    }
    cells.push_back(listing(plan_.placement.nodes[node]));
    table.rows.push_back(std::move(cells));
  }
  return table;
}

web::Table Report::change_table() const {
  web::Table table{{"change", "app", ">replicas", "from", "to"}};
  for (const auto& [app, replicas, from, to] : plan_.changes) {
    table.rows.push_back({from ? (to ? "move" : "stop") : "start", problem_.apps[app].name,
                          std::to_string(replicas), from ? node_names_[*from] : "",
                          to ? node_names_[*to] : ""});
  }
  return table;
}

web::Table Report::resource_table() const {
  const bool lacks_room = !plan_.placement.unplaced.empty();
  web::Table table{{"resource", ">demand", ">capacity", ">used"}};
  if (lacks_room) {
    table.headings.emplace_back(">without room");
  }
  for (const Resource& resource : resources_) {
    const Use use = use_of(resource, used_nodes_);
    const double demand = demand_of(resource);
    table.rows.push_back({resource.name + (resource.steps > 1 ? " at peak" : ""),
                          amount_text(demand, resource.unit),
                          amount_text(use.capacity, resource.unit), percent(use.share())});
    if (lacks_room) {
      table.rows.back().push_back(amount_text(demand - use.placed, resource.unit));
    }
  }
  return table;
}

std::string Report::verdict() const {
  const std::size_t unplaced = replicas_in(plan_.placement.unplaced);
  std::string text = fmt::format("{} for {} of {}", counted(plan_.nodes, "node"),
                                 counted(replicas_in(problem_) - unplaced, "replica"),
                                 counted(problem_.apps.size(), "application"));
  if (running_) {
    text += ", with " + counted(moves_in(plan_.changes), "move");
  }
  if (unplaced > 0) {
    return fmt::format("{}; {} without room.\n", text, counted(unplaced, "replica"));
  }
  if (plan_.optimal()) {
    return fmt::format("{}: optimal, as the lower bound is {}.\n", text, plan_.lower_bound);
  }
  return fmt::format("{}: {} ({:.2f}%) above the lower bound of {}.{}\n", text,
                     plan_.nodes - plan_.lower_bound, 100 * gap(), plan_.lower_bound,
                     plan_.timed_out ? " The time limit ended the search." : "");
}

std::string algorithm_list(bool as_json) {
  Json rows = Json::array();
  std::string text;
  for (const auto& [name, summary] : algorithms()) {
    rows.push_back({{"name", name}, {"summary", summary}});
    text += fmt::format("{:<35} {}\n", name, summary);
  }
  return as_json ? rows.dump(2) + '\n' : text;
}

}  // namespace gridq::packing
