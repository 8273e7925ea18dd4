#include "client/slurm/values.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstring>
#include <ctime>
#include <map>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "live/system/machine.hpp"

namespace gridq::slurm_commands {
namespace {

constexpr std::int64_t minute = 60;
constexpr std::int64_t hour = 60 * minute;
constexpr std::int64_t day = 24 * hour;
constexpr std::uint64_t mebibyte = 1 << 20;

InputError is_no(std::string_view what, std::string_view text) {
  return InputError{fmt::format(R"("{}" is no {})", printable(text), what)};
}

/// What follows "now", such as "+90" or "-2hours".
std::optional<double> offset_in(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::int64_t>, 5> units{
      {{"seconds", 1}, {"minutes", minute}, {"hours", hour}, {"days", day}, {"weeks", 7 * day}}};
  if (text.empty()) {
    return 0;
  }
  const std::size_t unit = std::min(text.find_first_not_of("0123456789", 1), text.size());
  const auto count = parse_number<std::int32_t>(text.substr(1, unit - 1));
  for (const auto& [name, seconds] : units) {
    if (count && name.starts_with(text.substr(unit)) && (text[0] == '+' || text[0] == '-')) {
      return static_cast<double>((text[0] == '-' ? -seconds : seconds) * *count);
    }
  }
  return std::nullopt;
}

std::optional<double> by_the_calendar(const std::string& text, std::time_t now, bool ahead) {
  constexpr std::array formats{"%H:%M",    "%H:%M:%S",    "%I:%M%p",     "%I:%M:%S%p",
                               "%Y-%m-%d", "%Y-%m-%dt%R", "%Y-%m-%dt%T", "%m/%d",
                               "%m/%d/%y", "%m/%d-%R",    "%m/%d/%y-%R", "%m/%d/%y-%T",
                               "%m.%d",    "%m.%d.%y",    "%m%d",        "%m%d%y"};
  for (const std::string_view format : formats) {
    std::tm date = fmt::localtime(now);
    date.tm_hour = date.tm_min = date.tm_sec = 0;
    const char* const end = ::strptime(text.c_str(), format.data(), &date);
    if (end == nullptr || *end != '\0') {
      continue;
    }
    date.tm_isdst = -1;
    if (ahead && format.find("%d") == std::string_view::npos && std::mktime(&date) < now) {
      ++date.tm_mday;
      date.tm_isdst = -1;
    }
    return static_cast<double>(std::mktime(&date));
  }
  return std::nullopt;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower{text};
  std::ranges::transform(lower, lower.begin(), [](unsigned char letter) {
    return static_cast<char>(std::tolower(letter));
  });
  return lower;
}

Duration parse_time_limit(std::string_view text) {
  if (const std::string word = lower_case(text);
      word == "unlimited" || word == "infinite" || word == "-1") {
    return forever;
  }
  const auto number = [&](std::string_view part) {
    if (const auto value = parse_number<std::uint32_t>(part)) {
      return *value;
    }
    throw is_no("time; write MINUTES, MM:SS, HH:MM:SS or DAYS-HH[:MM[:SS]]", text);
  };
  const std::size_t dash = text.find('-');
  const bool has_days = dash != std::string_view::npos;
  const std::vector<std::string_view> parts = split(text.substr(dash + 1), ':');
  std::int64_t seconds = has_days ? number(text.substr(0, dash)) * day : 0;
  std::int64_t unit = has_days || parts.size() > 2 ? hour : minute;
  for (const std::string_view part : parts) {
    seconds += number(unit > 0 ? part : "") * unit;
    unit /= minute;
  }
  return seconds == 0 ? forever
                      : Duration{std::ceil(static_cast<double>(seconds) / minute) * minute};
}

Bytes parse_memory(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto number = parse_number<std::uint32_t>(text.substr(0, digits));
  const std::string unit = digits == text.size() ? "m" : lower_case(text.substr(digits));
  const std::size_t power = std::string_view{"kmgt"}.find(unit[0]);
  if (!number || power == std::string_view::npos || (unit.size() > 1 && unit.substr(1) != "b") ||
      *number > (1ULL << (50 - 10 * power))) {
    throw is_no("size; write a whole number and K, M, G or T", text);
  }
  return Bytes{std::uint64_t{*number} << (10 * (power + 1))};
}

double parse_date(std::string_view text, bool ahead) {
  const std::map<std::string, std::string> hours{
      {"midnight", "0:00"}, {"noon", "12:00"}, {"fika", "15:00"}, {"teatime", "16:00"}};
  const std::string word = lower_case(text);
  const double now = live::wall_clock();
  const auto seconds = static_cast<std::time_t>(now);
  std::optional<double> date;
  if (word.starts_with("now")) {
    const std::optional<double> offset = offset_in(std::string_view{word}.substr(3));
    date = offset ? std::optional{now + *offset} : std::nullopt;
  } else if (word == "today" || word == "tomorrow") {
    date = by_the_calendar("0:00", seconds, word == "tomorrow");
  } else {
    date = by_the_calendar(hours.contains(word) ? hours.at(word) : word, seconds, ahead);
  }
  if (!date) {
    throw is_no("date; write HH:MM, YYYY-MM-DD[THH:MM[:SS]] or now+90minutes", text);
  }
  return *date;
}

std::string parse_signal_name(std::string_view text) {
  const std::string word = lower_case(text);
  for (int signal = 1; signal <= SIGSYS; ++signal) {
    const std::string name = lower_case(::sigabbrev_np(signal));
    if (word == name || word == "sig" + name || word == std::to_string(signal)) {
      return ::sigabbrev_np(signal);
    }
  }
  throw is_no("signal", text);
}

std::string elapsed_text(Duration duration, bool is_brief) {
  if (duration == forever) {
    return "UNLIMITED";
  }
  const auto all = static_cast<std::int64_t>(std::max(duration.value(), 0.0));
  const std::int64_t hours = all % day / hour;
  const std::int64_t minutes = all % hour / minute;
  if (all >= day) {
    return fmt::format("{}-{:02}:{:02}:{:02}", all / day, hours, minutes, all % minute);
  }
  if (is_brief && hours == 0) {
    return fmt::format("{}:{:02}", minutes, all % minute);
  }
  return fmt::format("{:0{}}:{:02}:{:02}", hours, is_brief ? 1 : 2, minutes, all % minute);
}

std::string date_text(double time, std::string_view unknown) {
  return time > 0
             ? fmt::format("{:%Y-%m-%dT%H:%M:%S}", fmt::localtime(static_cast<std::time_t>(time)))
             : std::string{unknown};
}

std::string memory_text(Bytes size) {
  const std::uint64_t count = (size.value() + mebibyte - 1) / mebibyte;
  if (count == 0) {
    return "0";
  }
  return count % 1024 == 0 ? fmt::format("{}G", count / 1024) : fmt::format("{}M", count);
}

std::uint64_t raw_id(JobId job, std::optional<std::uint32_t> task) {
  const auto id = static_cast<std::uint64_t>(job);
  return task ? id * raw_ids_per_job + *task : id;
}

TaskId task_of_raw_id(std::uint64_t id) {
  return {JobId{id / raw_ids_per_job}, static_cast<std::uint32_t>(id % raw_ids_per_job)};
}

}  // namespace gridq::slurm_commands
