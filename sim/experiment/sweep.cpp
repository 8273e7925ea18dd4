#include "sim/experiment/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/strings.hpp"

namespace gridq::sim {
namespace {

constexpr std::size_t most_points = 10'000;

std::vector<std::string> values_in(std::string_view list) {
  std::vector<std::string> values{""};
  int depth = 0;
  char quote = 0;
  for (const char letter : list) {
    if (quote != 0) {
      quote = letter == quote ? '\0' : quote;
    } else if (letter == '"' || letter == '\'') {
      quote = letter;
    } else if (letter == '[' || letter == '{') {
      ++depth;
    } else if (letter == ']' || letter == '}') {
      --depth;
    } else if (letter == ',' && depth == 0) {
      values.emplace_back();
      continue;
    }
    values.back() += letter;
  }
  for (std::string& value : values) {
    value = std::string{trim(value)};
  }
  return values;
}

}  // namespace

std::vector<Point> points_of(const std::vector<std::string>& sweeps) {
  std::vector<Point> points{{}};
  for (const std::string_view sweep : sweeps) {
    const Origin origin{"--sweep " + printable(sweep)};
    const std::size_t equals = std::min(sweep.find('='), sweep.size());
    const std::string key{trim(sweep.substr(0, equals))};
    const auto values = values_in(sweep.substr(std::min(equals + 1, sweep.size())));
    if (key.empty() || std::ranges::any_of(values, &std::string::empty)) {
      throw InputError(origin, "write KEY=A,B,C, like resource.gr1.speed=100MIPS,200MIPS");
    }
    if (std::ranges::count(points.front(), key, &Setting::key) > 0) {
      throw InputError(origin, "this key is swept twice; give all its values at once");
    }
    if (points.size() * values.size() > most_points) {
      throw InputError(origin, fmt::format("a sweep can have {} points; split it", most_points));
    }
    std::vector<Point> crossed;
    for (const Point& point : points) {
      for (const std::string& value : values) {
        crossed.emplace_back(point).push_back({key, value});
      }
    }
    points = std::move(crossed);
  }
  return points;
}

}  // namespace gridq::sim
