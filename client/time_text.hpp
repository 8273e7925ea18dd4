// Times as a listing shows them.
#pragma once

#include <string>

#include "messages/quantity.hpp"

namespace gridq {

/// Such as "4.2s", "3min 20s" or "2d 4h".
std::string roughly(Duration duration);
/// Seconds since 1970 in this machine's zone, with the date unless that is today's.
std::string clock_text(double time);

}  // namespace gridq
