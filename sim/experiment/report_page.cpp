#include "sim/experiment/report_page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/version.hpp"
#include "sim/experiment/comparison.hpp"
#include "sim/experiment/resource_names.hpp"
#include "sim/experiment/verdict.hpp"
#include "web/page.hpp"

namespace gridq::sim {
namespace {

using web::Chart;

constexpr std::size_t most_points_drawn = 60;

void add_bar(web::Series& series, const Estimate& estimate) {
  series.y.push_back(estimate.mean);
  series.error.push_back(estimate.ci95.value_or(0));
}

/// One policy that fails badly would otherwise press the others onto the axis.
void scale_to_fit(Chart& chart) {
  double least = never.seconds();
  double most = 0;
  for (const web::Series& series : chart.series) {
    for (const double value : series.y) {
      least = value > 0 ? std::min(least, value) : least;
      most = value > 0 ? std::max(most, value) : most;
    }
  }
  chart.logarithmic = most > 50 * least;
  chart.y_label += chart.logarithmic ? ", log scale" : "";
}

/// A bar for each policy: at each point of a sweep, or else for all jobs and for each class.
Chart policy_bars(const Findings& findings, const Measure& of_run,
                  const std::function<double(const ClassResult&)>& of_class) {
  const std::vector<Variant>& variants = findings.experiment.variants();
  const std::size_t policies = findings.experiment.policies();
  const Point& swept = variants.front().point;
  Chart chart{.kind = Chart::Kind::bars, .x_label = swept.size() == 1 ? swept[0].key : ""};
  for (std::size_t i = 0; i < std::min(variants.size(), most_points_drawn * policies); ++i) {
    if (i < policies) {
      chart.series.push_back({variants[i].policy()});
    }
    if (i % policies == 0 && !swept.empty()) {
      chart.categories.push_back(swept.size() == 1 ? variants[i].point[0].value
                                                   : variants[i].point_text());
    }
    add_bar(chart.series[i % policies], findings.estimate(i, of_run));
  }
  if (!swept.empty()) {
    return chart;
  }
  chart.categories = {"all jobs"};
  const std::vector<std::string> classes = findings.class_names();
  for (const std::string& name : classes.size() > 1 ? classes : std::vector<std::string>{}) {
    chart.categories.push_back("class " + name);
    const auto measure = [&](const RunResult& run) { return of_class(class_of(run, name)); };
    for (std::size_t i = 0; i < policies; ++i) {
      add_bar(chart.series[i], findings.estimate(i, measure));
    }
  }
  return chart;
}

void add_comparison(const Findings& findings, web::Body& body) {
  body.table(comparison(findings));
  body.note(fmt::format("{}", fmt::join(comparison_notes(findings), " ")));
  Chart missed = policy_bars(findings, percent_missed, [](const ClassResult& one) {
    return one.jobs == 0 ? 0
                         : 100 * static_cast<double>(one.missed) / static_cast<double>(one.jobs);
  });
  missed.title = "Missed deadlines";
  missed.y_label = "missed (% of jobs)";
  body.chart(missed);
  Chart response = policy_bars(findings, mean_response,
                               [](const ClassResult& one) { return one.mean_response.value(); });
  response.title = "Mean response";
  response.y_label = "response (s)";
  scale_to_fit(response);
  body.chart(response);
}

void add_curves(const Experiment& experiment, const std::vector<std::string>& labels,
                const std::function<Timeline(std::size_t)>& timeline_of, web::Body& body) {
  enum Part : std::size_t { jobs, missed, completed, responses, parts };
  web::Bins bins{labels.size() * parts, points_for(never.seconds())};
  double all_jobs = 0;
  for (std::size_t run = 0; run < labels.size() * experiment.seeds(); ++run) {
    const std::size_t first = run / experiment.seeds() * parts;
    for (const Timeline::Slice& slice : timeline_of(run).slices) {
      bins.add(first + jobs, slice.time, slice.jobs);
      bins.add(first + missed, slice.time, slice.missed);
      bins.add(first + completed, slice.time, slice.completed);
      bins.add(first + responses, slice.time, slice.responses);
      all_jobs += slice.jobs;
    }
  }
  bins.limit(points_for(all_jobs / static_cast<double>(labels.size())));
  const std::vector<web::Mark> marks = timeline_of(0).marks;
  const auto ratio = [&](Part part, Part whole, double factor) {
    return chart_over(bins, labels, marks, [&](std::size_t variant, std::size_t bin) {
      return factor * bins.sum(variant * parts + part, bin) /
             bins.sum(variant * parts + whole, bin);
    });
  };
  Chart misses = ratio(missed, jobs, 100);
  misses.title = "Missed deadlines, by time of submission";
  misses.y_label = "missed (% of jobs)";
  misses.wide = labels.size() > 4;
  body.chart(misses);
  Chart response = ratio(responses, completed, 1);
  response.wide = misses.wide;
  response.title = "Mean response, by time of submission";
  response.y_label = "response (s)";
  scale_to_fit(response);
  body.chart(response);
}

web::Table resource_table(const Variant& variant, const RunResult& run) {
  const ResourceGroups groups{variant.scenario.config};
  web::Table table{{"resource", ">jobs", ">cores used %", ">times set aside"}};
  for (std::size_t group = 0; group < groups.names.size(); ++group) {
    ResourceResult sum;
    double members = 0;
    for (std::size_t i = 0; i < run.resources.size(); ++i) {
      if (groups.group_of[i] == group) {
        sum.jobs += run.resources[i].jobs;
        sum.utilization += run.resources[i].utilization;
        sum.set_aside += run.resources[i].set_aside;
        ++members;
      }
    }
    table.rows.push_back({groups.names[group], std::to_string(sum.jobs),
                          fmt::format("{:.1f}", 100 * sum.utilization / members),
                          std::to_string(sum.set_aside)});
  }
  return table;
}

std::string subtitle_of(const Experiment& experiment) {
  const std::uint64_t first = experiment.seed_of(0);
  const std::uint64_t last = first + experiment.seeds() - 1;
  return fmt::format(
      "Simulated by gridq {} with {}", gridq::version(),
      first == last ? fmt::format("seed {}", first) : fmt::format("seeds {} to {}", first, last));
}

std::vector<std::size_t> fewest_misses_first(const Findings& findings, std::size_t variants) {
  std::vector<std::size_t> order(variants);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t variant) {
    return findings.estimate(variant, percent_missed).mean;
  });
  return order;
}

}  // namespace

std::string report_page(const Findings& findings,
                        const std::function<Timeline(std::size_t)>& timeline_of) {
  const Experiment& experiment = findings.experiment;
  const std::vector<Variant>& variants = experiment.variants();
  std::vector<std::string> labels(std::min(variants.size(), most_variants_drawn));
  std::ranges::transform(std::span{variants}.first(labels.size()), labels.begin(), &Variant::label);

  web::Page page{.title = experiment.file().filename(), .subtitle = subtitle_of(experiment)};
  web::Body& body = page.body;
  body.lead(verdict_on(findings));
  add_comparison(findings, body);
  add_curves(experiment, labels, timeline_of, body);
  if (labels.size() < variants.size()) {
    body.note(fmt::format("Charts over time show the first {} of the table's {} rows.",
                          labels.size(), variants.size()));
  }
  if (variants.size() > 1) {
    body.heading(differences_title(experiment));
    body.table(differences(findings));
  }
  std::vector<std::pair<std::string, web::Body>> details;
  for (const std::size_t i : fewest_misses_first(findings, labels.size())) {
    const std::size_t run = i * experiment.seeds();
    details.emplace_back(labels[i], timeline_of(run).details);
    details.back().second.table(resource_table(variants[i], findings.runs[run]));
  }
  body.heading(fmt::format("Inside one run, with seed {}", experiment.seed_of(0)));
  body.choice("Policy", details);
  return page.html();
}

}  // namespace gridq::sim
