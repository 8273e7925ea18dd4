#include "sim/experiment/timeline.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/errors.hpp"
#include "base/strings.hpp"

namespace gridq::sim {

std::string Timeline::json() const {
  using Json = nlohmann::json;
  Json all{{"slices", Json::array()}, {"marks", Json::array()}};
  for (const auto& [time, jobs, missed, completed, responses] : slices) {
    all["slices"].push_back({time.seconds(), jobs, missed, completed, responses});
  }
  for (const auto& [label, from, to] : marks) {
    all["marks"].push_back({valid_utf8(label), from, to});
  }
  all["details"] = Json::parse(details.json());
  return all.dump();
}

Timeline Timeline::from_json(const std::string& text) {
  using Json = nlohmann::json;
  try {
    const Json all = Json::parse(text);
    Timeline timeline{.details = web::Body::from_json(all.at("details").dump())};
    for (const Json& slice : all.at("slices")) {
      timeline.slices.push_back(
          {Time{slice.at(0).get<double>()}, slice.at(1), slice.at(2), slice.at(3), slice.at(4)});
    }
    for (const Json& mark : all.at("marks")) {
      timeline.marks.push_back(
          {mark.at(0), mark.at(1), mark.at(2).is_null() ? never.seconds() : mark[2].get<double>()});
    }
    return timeline;
  } catch (const Json::exception&) {
    throw InputError("it is damaged");
  }
}

std::size_t points_for(double jobs) {
  return static_cast<std::size_t>(std::clamp(jobs / 100, 16.0, 120.0));
}

web::Chart chart_over(const web::Bins& bins, const std::vector<std::string>& names,
                      const std::vector<web::Mark>& marks,
                      const std::function<double(std::size_t, std::size_t)>& value) {
  const web::TimeUnit unit = web::unit_for(bins.latest() - Time{});
  web::Chart chart{.x_label = fmt::format("time ({})", unit.name)};
  // The last bin is left out unless most of it has passed.
  const auto filled = static_cast<std::size_t>((bins.latest() - Time{}) / bins.width() + 0.25);
  for (std::size_t i = 0; i < names.size(); ++i) {
    web::Series& series = chart.series.emplace_back(web::Series{names[i]});
    for (std::size_t bin = 0; bin < std::max<std::size_t>(filled, 1); ++bin) {
      series.x.push_back((static_cast<double>(bin) + 0.5) * (bins.width() / unit.size));
      series.y.push_back(value(i, bin));
    }
  }
  for (const auto& [label, from, to] : marks) {
    chart.marks.push_back({label, from / unit.size.value(), to / unit.size.value()});
  }
  return chart;
}

}  // namespace gridq::sim
