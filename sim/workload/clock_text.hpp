// Times as accounting logs and spreadsheets write them.
#pragma once

#include <optional>
#include <string_view>

#include "messages/quantity.hpp"

namespace gridq::sim {

/// "1:30:00", or with days as in "2-01:30:00.5".
std::optional<Duration> parse_clock(std::string_view text);

/// ISO 8601, like "2026-03-31 14:05:00" or "2026-03-31T14:05+02:00", as the time since 1970.
std::optional<Duration> parse_date(std::string_view text);

}  // namespace gridq::sim
