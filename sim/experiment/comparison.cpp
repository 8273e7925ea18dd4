#include "sim/experiment/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/strings.hpp"
#include "base/text_table.hpp"
#include "base/words.hpp"

namespace gridq::sim {
namespace {

struct Column {
  std::string heading;
  Measure value;
  enum class Kind : std::uint8_t { count, rate, time } kind = Kind::count;
};

std::string with_interval(const Estimate& estimate, std::string_view sign = "") {
  return fmt::format("{}{:.2f}{}", estimate.mean > 0 ? sign : "", estimate.mean,
                     estimate.ci95 ? fmt::format(" ±{:.2f}", *estimate.ci95) : "");
}

std::string cell_of(const Column& column, const Estimate& estimate) {
  if (column.kind == Column::Kind::count) {
    return fmt::format("{:.0f}", estimate.mean);
  }
  const bool none_completed = column.kind == Column::Kind::time && estimate.mean == 0;
  return none_completed ? "-" : with_interval(estimate);
}

void add_resource_columns(const std::vector<RunResult>& runs, std::vector<Column>& columns) {
  constexpr std::size_t most_shown = 6;
  std::vector<std::string> names;
  for (const RunResult& run : runs) {
    for (const ResourceResult& resource : run.resources) {
      if (names.size() <= most_shown && std::ranges::count(names, resource.label()) == 0) {
        names.push_back(resource.label());
      }
    }
  }
  for (const std::string& name : names.size() <= most_shown ? names : decltype(names){}) {
    columns.push_back({"on " + name, [name](const RunResult& run) {
                         const auto found =
                             std::ranges::find(run.resources, name, &ResourceResult::label);
                         return found == run.resources.end() ? 0 : static_cast<double>(found->jobs);
                       }});
  }
}

std::vector<Column> columns_for(const Findings& findings) {
  std::vector<Column> columns{{"jobs", &RunResult::jobs},
                              {"missed %", percent_missed, Column::Kind::rate},
                              {"slowdown", &RunResult::mean_slowdown, Column::Kind::time}};
  if (std::ranges::any_of(findings.runs, [](const RunResult& run) { return run.cost > 0; })) {
    columns.push_back({"cost", &RunResult::cost, Column::Kind::rate});
  }
  for (const auto& [heading, count] : {std::pair{"failed", &RunResult::failed},
                                       {"expired", &RunResult::expired},
                                       {"rejected", &RunResult::rejected}}) {
    if (std::ranges::any_of(findings.runs, std::identity{}, count)) {
      columns.push_back({heading, count});
    }
  }
  if (std::ranges::any_of(findings.runs,
                          [](const RunResult& run) { return run.forecast.jobs > 0; })) {
    columns.push_back({"forecasts held %",
                       [](const RunResult& run) { return 100 * run.forecast.held; },
                       Column::Kind::rate});
    columns.push_back({"median error %",
                       [](const RunResult& run) { return 100 * run.forecast.median_error; },
                       Column::Kind::rate});
  }
  for (const std::string& name : findings.class_names()) {
    const auto response = [name](const RunResult& run) {
      return class_of(run, name).mean_response.value();
    };
    columns.push_back({name + " (s)", response, Column::Kind::time});
  }
  add_resource_columns(findings.runs, columns);
  return columns;
}

/// The first cells of a row, or with `&Setting::key` of the headings.
std::vector<std::string> naming(const Point& point, std::string Setting::*part,
                                std::string policy) {
  std::vector<std::string> cells(point.size());
  std::ranges::transform(point, cells.begin(), part);
  cells.push_back(std::move(policy));
  return cells;
}

}  // namespace

web::Table comparison(const Findings& findings) {
  const std::vector<Variant>& variants = findings.experiment.variants();
  const std::vector<Column> columns = columns_for(findings);
  web::Table table{naming(variants.front().point, &Setting::key, "policy")};
  for (const Column& column : columns) {
    table.headings.push_back('>' + column.heading);
  }
  for (std::size_t i = 0; i < variants.size(); ++i) {
    auto& cells =
        table.rows.emplace_back(naming(variants[i].point, &Setting::value, variants[i].policy()));
    for (const Column& column : columns) {
      cells.push_back(cell_of(column, findings.estimate(i, column.value)));
    }
  }
  return table;
}

std::vector<std::string> comparison_notes(const Findings& findings) {
  std::vector<std::string> notes{
      "A class's column is its mean response time. Slowdown is response time over run time."};
  if (const std::uint64_t seeds = findings.experiment.seeds(); seeds > 1) {
    notes.push_back(fmt::format("All are means over {} seeds, and ± is the 95% interval.", seeds));
  }
  for (const auto& [reason, count] : findings.experiment.skipped()) {
    notes.push_back(fmt::format("Skipped {} with {}.", counted(count, "trace record"), reason));
  }
  return notes;
}

web::Table differences(const Findings& findings) {
  const std::vector<Variant>& variants = findings.experiment.variants();
  web::Table table{naming(variants.front().point, &Setting::key, "policy")};
  table.headings.insert(table.headings.end(), {">missed (points)", ">mean response (s)"});
  for (std::size_t i = 0; i < variants.size(); ++i) {
    if (findings.experiment.baseline_of(i) != i) {
      auto& cells =
          table.rows.emplace_back(naming(variants[i].point, &Setting::value, variants[i].policy()));
      cells.push_back(with_interval(findings.difference(i, percent_missed), "+"));
      cells.push_back(with_interval(findings.difference(i, mean_response), "+"));
    }
  }
  return table;
}

std::string differences_title(const Experiment& experiment) {
  const Variant& first = experiment.variants().front();
  return fmt::format("Differences from {}, paired by seed",
                     experiment.policies() > 1 ? first.policy() : first.point_text());
}

std::string as_text(const Findings& findings) {
  std::string text = fmt::format("{}\n{}\n", as_text(comparison(findings)),
                                 fmt::join(comparison_notes(findings), "\n"));
  if (findings.experiment.seeds() > 1 && findings.experiment.variants().size() > 1) {
    text += fmt::format("\n{}:\n{}", printable(differences_title(findings.experiment)),
                        as_text(differences(findings)));
  }
  return text;
}

}  // namespace gridq::sim
