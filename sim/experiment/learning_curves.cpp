#include "sim/experiment/learning_curves.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include "agents/learning/knowledge.hpp"
#include "base/strings.hpp"
#include "sim/experiment/timeline.hpp"
#include "sim/tally.hpp"

namespace gridq::sim {
namespace {

constexpr std::size_t most_curves = 12;
constexpr std::size_t most_curve_bins = 256;

bool is_learner(const std::string& policy) { return policy == "smart" || policy == "q-lambda"; }

bool has_values(const web::Chart& chart) {
  return std::ranges::any_of(chart.series, [](const web::Series& series) {
    return std::ranges::any_of(series.y, [](double value) { return value > 0; });
  });
}

/// JSON has null for a gap.
std::vector<web::Series> series_from(const nlohmann::json& all) {
  std::vector<web::Series> series;
  for (const nlohmann::json& one : all) {
    web::Series& added = series.emplace_back();
    one.at("name").get_to(added.name);
    one.at("x").get_to(added.x);
    for (const nlohmann::json& value : one.at("y")) {
      added.y.push_back(value.is_null() ? std::numeric_limits<double>::quiet_NaN()
                                        : value.get<double>());
    }
  }
  return series;
}

}  // namespace

bool has_learners(const Scenario& scenario) {
  return std::ranges::any_of(scenario.config.agents, [](const AgentConfig& agent) {
    return !agent.policy.frozen &&
           (is_learner(agent.policy.sharing) ||
            (agent.role == Role::broker && is_learner(agent.policy.placement)));
  });
}

Scenario with_learning_off(Scenario scenario) {
  for (AgentConfig& agent : scenario.config.agents) {
    agent.policy.frozen = true;
  }
  return scenario;
}

LearningCurves::Means::Means() : bins_(2 * most_curves, most_curve_bins) {}

void LearningCurves::Means::add(const std::string& name, Time time, double value) {
  const auto index = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
  if (index == most_curves) {
    return;
  }
  if (index == names_.size()) {
    names_.push_back(name);
  }
  bins_.add(2 * index, time, value);
  bins_.add(2 * index + 1, time, 1);
}

web::Chart LearningCurves::Means::chart(Time end, std::size_t points) const {
  web::Bins bins = bins_;
  bins.reach(end);
  bins.limit(points);
  web::Chart chart = chart_over(bins, names_, {}, [&](std::size_t series, std::size_t bin) {
    return bins.sum(2 * series, bin) / bins.sum(2 * series + 1, bin);
  });
  // A run and its twin then give a name the same colour.
  std::ranges::sort(chart.series, {}, &web::Series::name);
  return chart;
}

LearningCurves::LearningCurves(const GridConfig& config)
    : first_resource_(first_resource(config)), groups_(config) {}

void LearningCurves::on_job(const JobOutcome& job) {
  const Time time = job.arrival.time;
  latest_ = std::max(latest_, time);
  ++jobs_;
  if (job.arrival.terms.deadline < forever) {
    means_[misses].add("learning", time, job.missed ? 100 : 0);
  }
  if (!job.resource) {
    return;
  }
  const std::string& group = groups_.names[groups_.group_of[*job.resource - first_resource_]];
  means_[failures].add(group, time, job.state == TaskState::failed ? 100 : 0);
  means_[prices].add(group, time, job.price * seconds_priced);
  if (job.state == TaskState::completed) {
    means_[slowdown].add("learning", time, slowdown_of(job));
  }
  if (const Rationale& why = job.rationale; why.service > Duration{}) {
    constexpr std::size_t longest_name = 40;
    const std::string program = job.arrival.terms.name.substr(0, longest_name);
    means_[run_times].add(fmt::format("{} on {}", program, group), time, why.service.value());
    means_[parts].add("wait", time, why.wait.value());
    means_[parts].add("run", time, why.service.value());
    means_[parts].add("price", time, why.price.value());
    means_[parts].add("risk", time, why.risk.value());
  }
}

std::vector<web::Chart> LearningCurves::charts() const {
  constexpr std::array<std::pair<const char*, const char*>, topics> labels{{
      {"Slowdown", "mean slowdown"},
      {"Deadlines missed", "missed (% of deadlines)"},
      {"Parts of a placement's cost", "mean (s)"},
      {"Failure rate of each resource", "failed (% of jobs)"},
      {"Price of each resource", "slowdown per core-minute"},
      {"Learned run time of each program on each resource", "estimate (s)"},
  }};
  std::vector<web::Chart> charts;
  for (std::size_t topic = 0; topic < topics; ++topic) {
    web::Chart& chart = charts.emplace_back(means_.at(topic).chart(latest_, points_for(jobs_ / 4)));
    std::tie(chart.title, chart.y_label) = labels.at(topic);
  }
  charts[run_times].logarithmic = true;
  return charts;
}

std::string LearningCurves::as_twin() const {
  nlohmann::json all = nlohmann::json::array();
  for (const web::Chart& chart : charts()) {
    nlohmann::json& series = all.emplace_back(nlohmann::json::array());
    for (const web::Series& one : chart.series) {
      series.push_back({{"name", valid_utf8(one.name)}, {"x", one.x}, {"y", one.y}});
    }
  }
  return all.dump();
}

void LearningCurves::draw(const std::string& twin, const std::vector<web::Mark>& marks,
                          web::Body& body) const {
  body.heading("What was learned");
  body.note("By time of submission. Learning off is the same run with `frozen = true`.");
  const nlohmann::json twins = nlohmann::json::parse(twin);
  const double unit = web::unit_for(latest_ - Time{}).size.value();
  std::vector<web::Chart> all = charts();
  for (std::size_t topic = 0; topic < topics; ++topic) {
    web::Chart& chart = all[topic];
    for (const auto& [label, from, to] : marks) {
      chart.marks.push_back({label, from / unit, to / unit});
    }
    web::Chart off = chart;
    off.series = series_from(twins.at(topic));
    off.title += ", learning off";
    if (topic <= misses && !off.series.empty()) {
      chart.series.push_back(std::move(off.series.front()));
      chart.series.back().name = "learning off";
      off.series.clear();
    }
    for (const web::Chart* one : {&chart, &off}) {
      if (has_values(*one)) {
        body.chart(*one);
      }
    }
  }
}

}  // namespace gridq::sim
