#include <fmt/core.h>

#include <algorithm>

#include "base/strings.hpp"
#include "web/page.hpp"
#include "web/reports/packing.hpp"

namespace gridq::packing {

/// A bar for each node, or for each run of nodes when there are many.
web::Chart Report::use_chart() const {
  constexpr std::size_t most_bars = 40;
  const std::size_t group = web::group_size(used_nodes_.size(), most_bars);
  std::vector<std::string> names;
  names.reserve(used_nodes_.size());
  for (const std::size_t node : used_nodes_) {
    names.push_back(node_names_[node]);
  }
  web::Chart chart{.kind = web::Chart::Kind::bars,
                   .title = "How full the nodes are",
                   .x_label = group > 1 ? "nodes" : "node",
                   .y_label = "used (% of capacity)",
                   .categories = web::group_names(names, group),
                   .y_most = 100,
                   .wide = true};
  for (const Resource& resource : resources_) {
    web::Series& series = chart.series.emplace_back(web::Series{resource.name});
    for (std::span<const std::size_t> rest{used_nodes_}; !rest.empty();) {
      const std::size_t taken = std::min(group, rest.size());
      series.y.push_back(100 * use_of(resource, rest.first(taken)).share());
      rest = rest.subspan(taken);
    }
  }
  return chart;
}

std::string Report::html(const std::string& file) const {
  web::Page page{.title = "Capacity plan for " + file, .subtitle = std::string{trim(verdict())}};
  web::Body& body = page.body;
  if (!plan_.placement.unplaced.empty()) {
    body.alarm("Without room: " + unplaced());
  }
  body.figures({{std::to_string(plan_.nodes), "nodes"},
                {std::to_string(plan_.lower_bound), "lower bound"},
                {std::to_string(replicas_in(problem_)), "replicas"},
                {std::to_string(problem_.apps.size()), "applications"}});
  body.heading("Resources");
  body.table(resource_table());
  body.chart(use_chart());
  if (running_ && !plan_.changes.empty()) {
    body.heading("Changes");
    body.table(change_table());
  }
  body.heading("Placement");
  body.table(node_table());
  body.note(fmt::format("Algorithm {}, seed {}.", options_.algorithm, options_.seed));
  return page.html();
}

}  // namespace gridq::packing
