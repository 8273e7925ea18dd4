#include "client/time_text.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>

#include "live/system/machine.hpp"

namespace gridq {

std::string roughly(Duration duration) {
  const auto in_two_units = [&](double small, long long per_large, std::string_view large_name,
                                std::string_view small_name) {
    const long long count = std::llround(std::min(duration.value() / small, 1e15));
    const long long rest = count % per_large;
    return fmt::format("{}{}{}", count / per_large, large_name,
                       rest > 0 ? fmt::format(" {}{}", rest, small_name) : "");
  };
  if (duration < Duration{59.5}) {
    return fmt::format("{:.{}f}s", duration.value(), duration < Duration{9.95} ? 1 : 0);
  }
  if (duration < Duration{3570}) {
    return in_two_units(1, 60, "min", "s");
  }
  return duration < Duration{86'400} ? in_two_units(60, 60, "h", "min")
                                     : in_two_units(3600, 24, "d", "h");
}

std::string clock_text(double time) {
  constexpr double year_9999 = 2.5e11;
  const std::tm then = fmt::localtime(static_cast<std::time_t>(std::clamp(time, 0.0, year_9999)));
  const std::tm today = fmt::localtime(static_cast<std::time_t>(live::wall_clock()));
  return then.tm_year == today.tm_year && then.tm_yday == today.tm_yday
             ? fmt::format("{:%H:%M:%S}", then)
             : fmt::format("{:%Y-%m-%d %H:%M:%S}", then);
}

}  // namespace gridq
