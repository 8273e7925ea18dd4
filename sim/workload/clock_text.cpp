#include "sim/workload/clock_text.hpp"

#include <chrono>
#include <ctime>

#include "base/strings.hpp"

namespace gridq::sim {
namespace {

constexpr Duration one_day{86400};

/// Hours and minutes, and perhaps seconds.
std::optional<Duration> parse_time_of_day(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() != 2 && parts.size() != 3) {
    return std::nullopt;
  }
  const auto hours = parse_number<unsigned>(parts[0]);
  const auto minutes = parse_number<unsigned>(parts[1]);
  const auto seconds = parts.size() == 3 ? parse_number<double>(parts[2]) : 0.0;
  if (hours && minutes && *minutes < 60 && seconds >= 0.0 && seconds < 61.0) {
    return Duration{3600.0 * *hours + 60.0 * *minutes + *seconds};
  }
  return std::nullopt;
}

/// "Z", "+02", "+0200" or "+02:00".
std::optional<Duration> parse_zone(std::string_view text) {
  if (text.empty() || text == "UTC") {
    return Duration{};
  }
  const std::string zone{text};
  std::tm parts{};
  const char* const rest = ::strptime(zone.c_str(), "%z", &parts);
  return rest != nullptr && *rest == '\0'
             ? std::optional{Duration{static_cast<double>(parts.tm_gmtoff)}}
             : std::nullopt;
}

}  // namespace

std::optional<Duration> parse_clock(std::string_view text) {
  // With one colon, it could be minutes and seconds as well as hours and minutes.
  if (text.find(':') == text.rfind(':')) {
    return std::nullopt;
  }
  const std::size_t dash = text.find('-');
  const bool has_days = dash != std::string_view::npos;
  const auto days = has_days ? parse_number<unsigned>(text.substr(0, dash)) : 0U;
  const std::optional<Duration> time = parse_time_of_day(text.substr(has_days ? dash + 1 : 0));
  return days && time ? std::optional{one_day * *days + *time} : std::nullopt;
}

std::optional<Duration> parse_date(std::string_view text) {
  constexpr std::size_t date_length = 10;
  if (text.size() < date_length || (text[4] != '-' && text[4] != '/') || text[7] != text[4]) {
    return std::nullopt;
  }
  const std::chrono::year_month_day date{
      std::chrono::year{parse_number<int>(text.substr(0, 4)).value_or(-32768)},
      std::chrono::month{parse_number<unsigned>(text.substr(5, 2)).value_or(0)},
      std::chrono::day{parse_number<unsigned>(text.substr(8, 2)).value_or(0)}};
  const std::string_view rest = text.substr(std::min(text.size(), date_length + 1));
  const std::string_view clock = rest.substr(0, rest.find_first_of("ZU+-"));
  const auto time = rest.empty() ? Duration{} : parse_time_of_day(trim(clock));
  const std::optional<Duration> zone = parse_zone(rest.substr(clock.size()));
  if (!date.ok() || !time || !zone) {
    return std::nullopt;
  }
  const auto days = std::chrono::sys_days{date}.time_since_epoch().count();
  return one_day * static_cast<double>(days) + *time - *zone;
}

}  // namespace gridq::sim
