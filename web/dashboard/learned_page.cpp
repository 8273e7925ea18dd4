#include <fmt/core.h>

#include <algorithm>

#include "agents/learning/learned.hpp"
#include "base/units.hpp"
#include "client/history.hpp"
#include "web/dashboard/pages.hpp"

namespace gridq::web {
namespace {

constexpr std::uint64_t tasks_recalled = 500;

void add_forecast_record(Body& body, const Overview& overview) {
  if (overview.judged == 0) {
    body.note("No job with a forecast has completed since the broker started.");
    return;
  }
  body.figures(
      {{std::to_string(overview.judged), "forecasts put to the test since the broker started"},
       {fmt::format("{:.0f}%", 100 * static_cast<double>(overview.held) /
                                   static_cast<double>(overview.judged)),
        fmt::format("ended within the interval, which claims {:.0f}%",
                    100 * EndForecast::confidence)},
       {fmt::format("{:.0f}%", 100 * overview.median_error), "median error"}});
}

List program_list(const std::vector<HistoryRecord>& records) {
  struct Runs {
    std::vector<Duration> times;
    std::size_t failures = 0;
  };
  std::map<std::pair<std::string, std::string>, Runs> by_pair;
  for (const HistoryRecord& record : records) {
    Runs& runs = by_pair[{record.name, record.resource}];
    if (record.state == TaskState::completed) {
      runs.times.push_back(record.usage.wall);
    } else {
      ++runs.failures;
    }
  }
  List list{
      .title = fmt::format("Programs on each resource, over the last {} tasks", records.size()),
      .headings = {"Program", "Resource", ">Median run time", ">Failed", ">Runs"},
      .empty = "No task has ended yet."};
  for (auto& [pair, runs] : by_pair) {
    std::ranges::sort(runs.times);
    const std::size_t all = runs.times.size() + runs.failures;
    list.rows.push_back(
        {short_cell(pair.first),
         {pair.second},
         {runs.times.empty() ? "" : gridq::to_text(runs.times[runs.times.size() / 2])},
         {.text = fmt::format("{}%", (100 * runs.failures + all / 2) / all),
          .tone = runs.failures > 0 ? Cell::Tone::bad : Cell::Tone::plain},
         {std::to_string(all)}});
  }
  return list;
}

void add_prices(Body& body, Learned learned) {
  List list{
      .title = "Prices: the slowdown that a core-minute on a full resource causes to later jobs",
      .headings = {"Resource", ">Price"}};
  for (const auto& [resource, per_second] : learned.tables["prices"]) {
    list.rows.push_back({{resource}, {fmt::format("{:.2f}", 60 * per_second)}});
  }
  if (!list.rows.empty()) {
    add_list(body, list);
  }
}

}  // namespace

void learned_page(Client& client, Body& body) {
  add_forecast_record(body, client.ask<Overview>(GetOverview{}));
  add_list(body, program_list(fetch_history(client, {.latest = tasks_recalled})));
  add_prices(body, parse_learned(client.ask<LearnedState>(GetLearned{}).text));
}

}  // namespace gridq::web
