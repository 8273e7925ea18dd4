#include "sim/experiment/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/units.hpp"

namespace gridq::sim {
namespace {

constexpr std::size_t most_slices = 256;
constexpr std::size_t most_marks = 40;
constexpr std::size_t most_share_charts = 4;

enum Outcome : std::size_t { submitted, missed, completed, response, outcome_count };

std::string change_text(const EventConfig& event) {
  switch (event.kind) {
    case EventConfig::Kind::speed:
      return fmt::format("at {:g}MIPS", event.amount / 1e6);
    case EventConfig::Kind::bandwidth:
      return "at " + to_text(Bandwidth{event.amount});
    case EventConfig::Kind::fail:
      return fmt::format("fails {:g}%", 100 * event.amount);
    case EventConfig::Kind::delay:
      return "delayed " + to_text(Duration{event.amount});
    case EventConfig::Kind::down:
      break;
  }
  return "down";
}

web::Mark mark_of(const EventConfig& event, const GridConfig& config) {
  const bool single = event.agents.size() + event.links.size() == 1;
  const auto name = [&](std::size_t agent) {
    return single ? config.agents[agent].name : config.agents[agent].group;
  };
  const std::string target = event.links.empty()
                                 ? name(event.agents.front())
                                 : name(config.links[event.links.front()].ends[0]) + "–" +
                                       name(config.links[event.links.front()].ends[1]);
  return {target + ' ' + change_text(event), event.at.value(), event.until.value()};
}

double total_of(const web::Bins& bins, std::size_t series) {
  double total = 0;
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    total += bins.sum(series, bin);
  }
  return total;
}

}  // namespace

Recorder::Recorder(const GridConfig& config, const std::filesystem::path& jobs_file)
    : config_(config),
      jobs_(jobs_file, config),
      first_resource_(first_resource(config)),
      groups_(config),
      outcomes_(outcome_count, most_slices),
      placed_(groups_.names.size(), most_slices),
      gantt_(resource_names(config), {"in time", "missed"}) {
  for (const AgentConfig& agent : config.agents) {
    agents_[agent_id(agent.name)] = &agent;
  }
  for (const EventConfig& event : config.events) {
    if (marks_.size() < most_marks) {
      marks_.push_back(mark_of(event, config));
    }
  }
}

void Recorder::on_job(const JobOutcome& job) {
  jobs_.add(job);
  learning_.on_job(job);
  const Arrival& arrival = job.arrival;
  ++count_;
  outcomes_.add(submitted, arrival.time, 1);
  outcomes_.add(missed, arrival.time, job.missed ? 1 : 0);
  if (job.state == TaskState::completed) {
    outcomes_.add(completed, arrival.time, 1);
    outcomes_.add(response, arrival.time, (job.ended - arrival.time).value());
  }
  if (!job.resource) {
    return;
  }
  const std::size_t row = *job.resource - first_resource_;
  placed_.add(groups_.group_of[row], arrival.time, 1);
  if (job.started) {
    constexpr std::size_t longest_label = 40;
    const Time left =
        job.computing > Duration{} ? *job.started + job.computing + job.paused : job.ended;
    gantt_.add({row, *job.started, left, job.missed ? 1U : 0U,
                fmt::format("{} {}", arrival.terms.name.substr(0, longest_label),
                            arrival.label().substr(0, longest_label))});
  }
}

void Recorder::on_outage(const std::string& what, bool down, Time now) {
  const auto open = open_marks_.find(what);
  if (!down && open != open_marks_.end()) {
    marks_[open->second].to = now.seconds();
    open_marks_.erase(open);
  } else if (down && open == open_marks_.end() && marks_.size() < most_marks) {
    open_marks_[what] = marks_.size();
    marks_.push_back({what + " down", now.seconds(), never.seconds()});
  }
}

Recorder::OnShares Recorder::watch_shares(const std::string& agent,
                                          std::optional<AgentId> neighbour) {
  const std::string& table = agents_.at(agent_id(agent))->group;
  const std::string place =
      neighbour ? fmt::format("the link from {} to {}", table, agents_.at(*neighbour)->group)
                : "the cores of " + table;
  web::Bins& bins =
      shares_.try_emplace(place, config_.classes.size() + 1, most_slices).first->second;
  return [&bins](std::span<const double> shares, Time from, Time to) {
    for (std::size_t i = 0; i < shares.size(); ++i) {
      bins.add_span(i, from, to, shares[i]);
    }
    bins.add_span(shares.size(), from, to);
  };
}

web::Chart Recorder::placement_chart() {
  placed_.reach(outcomes_.latest());
  placed_.limit(points_for(count_));
  const web::TimeUnit unit = web::unit_for(placed_.latest() - Time{});
  const Duration per = std::min(unit.size, Duration{3600});
  web::Chart chart =
      chart_over(placed_, groups_.names, marks_, [&](std::size_t group, std::size_t bin) {
        const Duration left =
            placed_.latest() - Time{} - placed_.width() * static_cast<double>(bin);
        return placed_.sum(group, bin) * (per / std::min(left, placed_.width()));
      });
  chart.kind = web::Chart::Kind::stacked_areas;
  chart.title = "Jobs sent to each resource, by time of submission";
  chart.y_label = per > Duration{1} ? "jobs an hour" : "jobs a second";
  chart.wide = true;
  return chart;
}

/// Of the places that were contended longest.
void Recorder::add_share_charts(web::Body& body) {
  const std::size_t contended = config_.classes.size();
  std::vector<std::pair<double, std::string>> places;
  for (const auto& [place, bins] : shares_) {
    if (const double seconds = total_of(bins, contended); seconds > 0) {
      places.emplace_back(-seconds, place);
    }
  }
  std::ranges::sort(places);
  places.resize(std::min(places.size(), most_share_charts));
  for (const auto& [seconds, place] : places) {
    web::Bins& bins = shares_.at(place);
    bins.reach(outcomes_.latest());
    bins.limit(points_for(count_ / 4));
    std::vector<std::string> names;
    std::vector<std::size_t> classes;
    for (std::size_t i = 0; i < contended; ++i) {
      if (total_of(bins, i) > 0) {
        names.push_back(config_.classes[static_cast<ClassId>(i)].name);
        classes.push_back(i);
      }
    }
    web::Chart chart = chart_over(bins, names, marks_, [&](std::size_t series, std::size_t bin) {
      return 100 * bins.sum(classes[series], bin) / bins.sum(contended, bin);
    });
    chart.title = "Shares of " + place;
    chart.y_label = "share while classes compete (%)";
    chart.y_most = 100;
    body.chart(chart);
  }
  if (places.empty()) {
    body.note("No shares are shown: the policy sets none, or two classes never competed.");
  }
}

Timeline Recorder::finish(const std::string& twin) {
  jobs_.close();
  Timeline timeline{.marks = marks_};
  for (std::size_t bin = 0; bin < outcomes_.size(); ++bin) {
    const Time closes = Time{} + outcomes_.width() * (static_cast<double>(bin) + 0.999);
    timeline.slices.push_back({std::min(closes, outcomes_.latest()), outcomes_.sum(submitted, bin),
                               outcomes_.sum(missed, bin), outcomes_.sum(completed, bin),
                               outcomes_.sum(response, bin)});
  }
  timeline.details.chart(placement_chart());
  add_share_charts(timeline.details);
  timeline.details.gantt("Jobs on the cores", gantt_, marks_);
  if (!twin.empty()) {
    learning_.draw(twin, marks_, timeline.details);
  }
  return timeline;
}

}  // namespace gridq::sim
