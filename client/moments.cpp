#include "client/moments.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <ctime>

#include "base/errors.hpp"
#include "base/strings.hpp"
#include "base/typed_units.hpp"
#include "live/system/machine.hpp"

namespace gridq {
namespace {

/// Reads a day, a time of day and a zone, each of which may be absent, in that order.
class DateReader {
 public:
  DateReader(std::string_view text, Direction direction, double now)
      : text_(text), direction_(direction), date_(fmt::localtime(static_cast<std::time_t>(now))) {
    std::ranges::transform(text_, text_.begin(),
                           [](unsigned char letter) { return std::tolower(letter); });
    date_.tm_hour = date_.tm_min = date_.tm_sec = 0;
  }

  std::optional<double> read() {
    const bool has_day = take_day();
    const bool has_time = take_time();
    const bool has_zone = has_time && take({"%z"});
    if (!trim(text_).empty() || !(has_day || has_time) || date_.tm_sec > 59) {
      return std::nullopt;
    }
    const long offset = date_.tm_gmtoff;
    date_.tm_isdst = -1;
    return has_zone ? ::timegm(&date_) - offset : std::mktime(&date_);
  }

 private:
  bool take(std::initializer_list<const char*> formats) {
    return std::ranges::any_of(formats, [&](const char* format) {
      std::tm read = date_;
      const char* const rest = ::strptime(text_.c_str(), format, &read);
      if (rest != nullptr) {
        date_ = read;
        text_ = std::string{trim(rest)};
      }
      return rest != nullptr;
    });
  }

  bool take_day() {
    const std::tm today = date_;
    const std::string whole = text_;
    if (take({"%Y-%m-%d"})) {
      // The library would make 2 March of 30 February, and a year of any number.
      std::tm checked = date_;
      ::timegm(&checked);
      if (checked.tm_mon != date_.tm_mon || whole.find('-') != 4) {
        text_ = whole;
        return false;
      }
      take({"t"});
    } else if (take({"%a"})) {
      const int ahead = (date_.tm_wday - today.tm_wday + 7) % 7;
      date_.tm_mday += direction_ == Direction::past && ahead > 0 ? ahead - 7 : ahead;
    } else if (take({"tomorrow"})) {
      ++date_.tm_mday;
    } else if (take({"yesterday"})) {
      --date_.tm_mday;
    } else if (!take({"today"})) {
      return false;
    }
    take({"at"});
    return true;
  }

  bool take_time() {
    if (take({"noon"})) {
      date_.tm_hour = 12;
      return true;
    }
    const bool found = take({"%I:%M %p", "%I %p", "%H:%M:%S", "%H:%M"});
    if (found && text_.starts_with('.')) {
      text_.erase(0, text_.find_first_not_of("0123456789", 1));
    }
    if (text_ == "z" || text_ == "utc") {
      text_ = "Z";
    }
    return found;
  }

  std::string text_;
  Direction direction_;
  std::tm date_;
};

/// No clock shows "1:30:00", and "00:10:00" is what Slurm's users write for ten minutes.
bool is_slurm_span(std::string_view text) {
  return std::ranges::count(text, ':') == 2 && (text.find(':') == 1 || text.starts_with("00:")) &&
         text.find_first_not_of("0123456789:") == std::string_view::npos;
}

std::string reading_of(Duration span, double now) {
  constexpr Duration beyond_calendars{1e11};
  if (span > beyond_calendars || span < Duration{} - beyond_calendars) {
    return to_text(span);
  }
  const std::tm date = fmt::localtime(static_cast<std::time_t>(std::round(now + span.value())));
  const std::string length = to_text(Duration{std::abs(span.value())});
  return fmt::format("{:%a %Y-%m-%d %H:%M:%S} {}, {}", date, date.tm_zone,
                     span < Duration{} ? length + " ago" : "in " + length);
}

Moment moment_after(std::string_view text, Direction direction, double now) {
  if (text == "now") {
    return {};
  }
  for (const std::string_view lead : {"now+", "in ", "+"}) {
    text.remove_prefix(text.starts_with(lead) ? lead.size() : 0);
  }
  const bool has_units = text.find_first_of("0123456789.-") == 0 &&
                         text.find_first_of(":-/", 1) == std::string_view::npos;
  const bool has_days = text.find('-') < 4 && std::ranges::count(text, '-') == 1;
  // Slurm would take "25:00" for minutes and seconds, but here it is a slip for a time of day.
  if (!has_units && !has_days && !is_slurm_span(text) &&
      text.find("e-") == std::string_view::npos) {
    throw InputError(fmt::format(R"("{}" is no time; write it like 90s, 1h30m, 17:00, )"
                                 R"("tomorrow 9:00" or 2031-05-04T12:00)",
                                 printable(text)));
  }
  const Duration span = parse_typed<Duration>(text) * (direction == Direction::past ? -1 : 1);
  const bool is_plain = text.find_first_of("0123456789", text.find_first_not_of("0123456789.")) ==
                        std::string_view::npos;
  return {span, std::nullopt, is_plain ? "" : reading_of(span, now)};
}

}  // namespace

Duration Moment::remaining() const {
  constexpr Duration least{0.001};
  return date ? std::max(Duration{*date - live::wall_clock()}, least) : span;
}

Moment parse_moment(std::string_view text, Direction direction, double now) {
  text = trim(text);
  const std::optional<double> date =
      is_slurm_span(text) ? std::nullopt : DateReader{text, direction, now}.read();
  if (!date) {
    return moment_after(text, direction, now);
  }

  const Duration span{*date - now};
  if (direction == Direction::future && span <= Duration{}) {
    const bool lacks_day = text.find('-') == std::string_view::npos && text.front() <= '9';
    throw InputError(
        fmt::format(R"("{}" is in the past: {}{})", printable(text), reading_of(span, now),
                    lacks_day ? fmt::format(R"(; write "tomorrow {}" for the next)", text) : ""));
  }
  return {span, date, reading_of(span, now)};
}

Moment parse_moment(std::string_view text, Direction direction) {
  return parse_moment(text, direction, live::wall_clock());
}

void print_reading(std::string_view label, const std::optional<Moment>& moment) {
  if (moment && !moment->reading.empty()) {
    fmt::print(stderr, "{}: {}.\n", label, moment->reading);
  }
}

}  // namespace gridq
