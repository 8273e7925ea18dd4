#include "web/body.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "base/text_table.hpp"

namespace gridq::web {
namespace {

using Json = nlohmann::json;

Json texts(const std::vector<std::string>& words) {
  Json list = Json::array();
  for (const std::string& word : words) {
    list.push_back(valid_utf8(word));
  }
  return list;
}

/// More digits than a chart can show would only make the page larger.
Json rounded(double number, int digits) {
  if (!std::isfinite(number)) {
    return nullptr;
  }
  const double near = parse_number<double>(fmt::format("{:.{}g}", number, digits)).value_or(number);
  return near == std::trunc(near) && std::abs(near) < 1e15 ? Json(static_cast<std::int64_t>(near))
                                                           : Json(near);
}

Json numbers(const std::vector<double>& values, int digits) {
  Json list = Json::array();
  for (const double value : values) {
    list.push_back(rounded(value, digits));
  }
  return list;
}

Json marks_of(const std::vector<Mark>& marks) {
  Json list = Json::array();
  for (const Mark& mark : marks) {
    list.push_back({{"label", valid_utf8(mark.label)}, {"from", mark.from}, {"to", mark.to}});
  }
  return list;
}

/// For each row and kind, the mean number of jobs running in each bin. An idle kind has no list.
Json running_of(const Gantt& gantt) {
  const Bins& busy = gantt.busy();
  Json lists = Json::array();
  for (std::size_t series = 0; series < gantt.rows().size() * gantt.kinds().size(); ++series) {
    std::vector<double> running(busy.size());
    for (std::size_t bin = 0; bin < running.size(); ++bin) {
      running[bin] = busy.sum(series, bin) / busy.width().value();
    }
    while (!running.empty() && running.back() == 0) {
      running.pop_back();
    }
    lists.push_back(numbers(running, 2));
  }
  return lists;
}

}  // namespace

void Body::heading(const std::string& text) {
  blocks_.push_back(Json{{"type", "heading"}, {"text", valid_utf8(text)}}.dump());
}

void Body::note(const std::string& text) {
  blocks_.push_back(Json{{"type", "note"}, {"text", valid_utf8(text)}}.dump());
}

void Body::lead(const std::string& text) {
  blocks_.push_back(Json{{"type", "lead"}, {"text", valid_utf8(text)}}.dump());
}

void Body::alarm(const std::string& text) {
  blocks_.push_back(Json{{"type", "alarm"}, {"text", valid_utf8(text)}}.dump());
}

void Body::figures(const std::vector<Figure>& figures) {
  Json list = Json::array();
  for (const auto& [value, label] : figures) {
    list.push_back(texts({value, label}));
  }
  blocks_.push_back(Json{{"type", "figures"}, {"figures", list}}.dump());
}

void Body::table(const Table& table) {
  Json rows = Json::array();
  for (std::size_t row = 0; row < std::min(table.rows.size(), Table::most_rows); ++row) {
    rows.push_back(texts(table.rows[row]));
  }
  blocks_.push_back(Json{{"type", "table"},
                         {"headings", texts(table.headings)},
                         {"rows", rows},
                         {"hidden", table.rows.size() - rows.size()}}
                        .dump());
}

void Body::chart(const Chart& chart) {
  constexpr std::array kinds{"lines", "stacked_areas", "bars", "stacked_bars"};
  Json series = Json::array();
  for (const Series& one : chart.series) {
    series.push_back({{"name", valid_utf8(one.name)},
                      {"x", numbers(one.x, 7)},
                      {"y", numbers(one.y, 5)},
                      {"error", numbers(one.error, 3)},
                      {"colour", one.colour.value_or(series.size())}});
  }
  blocks_.push_back(Json{{"type", "chart"},
                         {"kind", kinds[static_cast<std::size_t>(chart.kind)]},
                         {"title", valid_utf8(chart.title)},
                         {"x_label", valid_utf8(chart.x_label)},
                         {"y_label", valid_utf8(chart.y_label)},
                         {"categories", texts(chart.categories)},
                         {"series", series},
                         {"marks", marks_of(chart.marks)},
                         {"y_most", chart.y_most ? Json(*chart.y_most) : Json()},
                         {"wide", chart.wide},
                         {"logarithmic", chart.logarithmic}}
                        .dump());
}

void Body::gantt(const std::string& title, const Gantt& gantt, const std::vector<Mark>& marks) {
  Json bars = Json::array();
  for (const auto& [row, start, end, kind, label, failed] : gantt.bars()) {
    bars.push_back({row, rounded(start.seconds(), 8), rounded(end.seconds(), 8), kind,
                    valid_utf8(label), failed ? 1 : 0});
  }
  const Duration span = gantt.busy().latest() - Time{};
  const TimeUnit unit = unit_for(span);
  blocks_.push_back(Json{{"type", "gantt"},
                         {"title", valid_utf8(title)},
                         {"rows", texts(gantt.rows())},
                         {"kinds", texts(gantt.kinds())},
                         {"span", span.value()},
                         {"unit", {{"name", unit.name}, {"size", unit.size.value()}}},
                         {"marks", marks_of(marks)},
                         {"bars", bars},
                         {"bin", gantt.busy().width().value()},
                         {"running", bars.empty() ? running_of(gantt) : Json::array()}}
                        .dump());
}

void Body::choice(const std::string& label,
                  const std::vector<std::pair<std::string, Body>>& options) {
  Json list = Json::array();
  for (const auto& [name, body] : options) {
    list.push_back({{"name", valid_utf8(name)}, {"blocks", Json::parse(body.json())}});
  }
  blocks_.push_back(
      Json{{"type", "choice"}, {"label", valid_utf8(label)}, {"options", list}}.dump());
}

void Body::custom(const std::string& type, const std::string& json) {
  blocks_.push_back(Json{{"type", type}, {"data", Json::parse(json)}}.dump());
}

std::string Body::json() const { return fmt::format("[{}]", fmt::join(blocks_, ",")); }

Body Body::from_json(const std::string& json) {
  const Json blocks = Json::parse(json, nullptr, false);
  if (!blocks.is_array()) {
    throw InputError("this is no list of a page's blocks");
  }
  Body body;
  for (const Json& block : blocks) {
    body.blocks_.push_back(block.dump());
  }
  return body;
}

std::string as_text(const Table& table) {
  TextTable aligned{table.headings};
  for (const std::vector<std::string>& row : table.rows) {
    aligned.add(row);
  }
  return aligned.text();
}

}  // namespace gridq::web
