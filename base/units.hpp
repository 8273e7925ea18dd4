// Quantities as people write and read them: "250MIPS", "1Mbps", "2GiB", "4h", "0.4/s".
#pragma once

#include <string>
#include <string_view>

#include "messages/quantity.hpp"

namespace gridq {

/// Reads a Duration, Bytes, Bandwidth, Work, Speed or Frequency, none of which can be negative.
/// Throws an InputError that shows a right spelling.
template <class Q>
Q parse_quantity(std::string_view text);

/// A right spelling of such a quantity, for messages.
template <class Q>
std::string_view example_quantity();

/// Three significant digits in the unit that suits the size.
std::string to_text(Duration duration);
std::string to_text(Bytes size);
std::string to_text(Bandwidth rate);

/// With two decimals, or three digits if it is less than 1.
std::string money_text(double amount);

}  // namespace gridq
