#include "cli/sim/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "cli/common/table.hpp"

namespace gridq::cli {
namespace {

using sim::RunResult;

struct Column {
  std::string heading;
  std::function<double(const RunResult&)> value;
  int decimals = 0;
};

Column count_column(std::string heading, std::uint64_t RunResult::*count) {
  return {std::move(heading),
          [count](const RunResult& run) { return static_cast<double>(run.*count); }};
}

Column response_column(const std::string& job_class) {
  const auto response = [job_class](const RunResult& run) {
    const auto found = std::ranges::find(run.classes, job_class, &sim::ClassResult::name);
    return found == run.classes.end() ? 0 : found->mean_response.value();
  };
  return {job_class + " (s)", response, 2};
}

std::vector<Column> columns_for(const std::vector<RunResult>& runs) {
  constexpr std::size_t most_resources_shown = 6;
  std::vector<Column> columns{
      {"jobs", [](const RunResult& run) { return static_cast<double>(run.jobs()); }},
      {"missed %", [](const RunResult& run) { return 100 * run.miss_rate(); }, 2}};
  for (const auto& [heading, count] : {std::pair{"failed", &RunResult::failed},
                                       {"expired", &RunResult::expired},
                                       {"rejected", &RunResult::rejected}}) {
    if (std::ranges::any_of(runs, std::identity{}, count)) {
      columns.push_back(count_column(heading, count));
    }
  }
  const RunResult& first = runs.front();
  for (const sim::ClassResult& job_class : first.classes) {
    columns.push_back(response_column(job_class.name));
  }
  if (first.resources.size() <= most_resources_shown) {
    for (std::size_t i = 0; i < first.resources.size(); ++i) {
      columns.push_back({"on " + first.resources[i].name, [i](const RunResult& run) {
                           return static_cast<double>(run.resources[i].jobs);
                         }});
    }
  }
  return columns;
}

}  // namespace

std::string comparison(const sim::Findings& findings, std::size_t seeds) {
  const std::vector<Column> columns = columns_for(findings.runs);
  std::vector<std::string> headings{"policy"};
  for (const Column& column : columns) {
    headings.push_back('>' + column.heading);
  }
  Table table{headings};
  for (std::span runs{findings.runs}; !runs.empty(); runs = runs.subspan(seeds)) {
    std::vector<std::string> cells{runs.front().policy};
    for (const Column& column : columns) {
      double sum = 0;
      for (const RunResult& run : runs.first(seeds)) {
        sum += column.value(run);
      }
      cells.push_back(fmt::format("{:.{}f}", sum / static_cast<double>(seeds), column.decimals));
    }
    table.add(std::move(cells));
  }
  std::string text = table.text() + "\nA class's column is its mean response time.";
  text += seeds > 1 ? fmt::format(" All are means over {} seeds.\n", seeds) : "\n";
  for (const auto& [reason, count] : findings.skipped) {
    text += fmt::format("Skipped {} trace records with {}.\n", count, reason);
  }
  return text;
}

}  // namespace gridq::cli
