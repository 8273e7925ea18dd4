#include "sim/workload/arrival_unit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gridq::sim {
namespace {

constexpr double seconds_per_day = 86400;

bool is_nearly_whole(double number, double within) {
  return std::abs(number - std::round(number)) < within;
}

/// Whole seconds, as parts of a day, have endless decimals that nobody writes for seconds.
bool have_times_of_day(std::span<const double> days) {
  return std::ranges::all_of(
             days, [](double day) { return is_nearly_whole(day * seconds_per_day, 1e-3); }) &&
         !std::ranges::all_of(days, [](double day) { return is_nearly_whole(day * 1e6, 1e-3); });
}

/// A spreadsheet shows these numbers of days as the years 2000 to 2050.
bool could_be_day_number(double number) { return number >= 36'526 && number < 55'154; }

}  // namespace

ArrivalUnit unit_of_arrivals(std::span<const double> numbers) {
  if (numbers.empty()) {
    return {};
  }
  const auto [least, most] = std::ranges::minmax(numbers);
  if (could_be_day_number(least) && could_be_day_number(most)) {
    if (have_times_of_day(numbers)) {
      return {seconds_per_day, "the arrivals are read as a spreadsheet's dates, in days"};
    }
    return {.note =
                "the arrivals are read as seconds, but may be a spreadsheet's dates; "
                R"x(end their heading in "(days)" or "(s)" to say which)x"};
  }
  // The years 2000 and 2100.
  constexpr double first_unix_time = 946'684'800;
  constexpr double last_unix_time = 4'102'444'800;
  for (const auto& [name, seconds] : {std::pair{"milli", 1e-3}, {"micro", 1e-6}, {"nano", 1e-9}}) {
    if (least * seconds >= first_unix_time && most * seconds < last_unix_time) {
      return {seconds, fmt::format("the arrivals are read as Unix times in {}seconds", name)};
    }
  }
  if (most >= last_unix_time) {
    return {.note =
                "the arrivals are read as seconds, which puts them after the year 2100; "
                "write dates like 2026-03-31 14:05:00"};
  }
  return {};
}

}  // namespace gridq::sim
