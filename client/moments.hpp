// Points in time as people say them, in the zone of this process: "90s", "1h30m", "17:00",
// "tomorrow 9:00", "friday 5pm", "2031-05-04 12:00".
#pragma once

#include <optional>
#include <string>

#include "messages/quantity.hpp"

namespace gridq {

struct Moment {
  /// From when it was read. Negative for one that is past.
  Duration span;
  /// In seconds since 1970, if it was given by the clock or the calendar.
  std::optional<double> date;
  /// How it was read, such as "Sun 2031-05-04 12:00:00 CEST, in 2.5h". Empty for a plain "90s".
  std::string reading;

  /// Submitting can take a while, and a date must not move with that.
  Duration remaining() const;
};

enum class Direction : std::uint8_t { future, past };

/// Throws an InputError for what is no time, or is past where the future is meant. In the past,
/// "2h" is two hours ago and "monday" the last one.
Moment parse_moment(std::string_view text, Direction direction, double now);
Moment parse_moment(std::string_view text, Direction direction = Direction::future);

/// To standard error, if there is anything to say.
void print_reading(std::string_view label, const std::optional<Moment>& moment);

}  // namespace gridq
