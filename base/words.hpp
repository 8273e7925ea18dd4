// Pieces of messages.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/strings.hpp"

namespace gridq {

/// "1 file", "2 files".
inline std::string counted(std::uint64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

/// The start of a user's text, in quotes.
inline std::string quote(std::string_view text) {
  constexpr std::size_t most_shown = 60;
  return '"' + printable(text.substr(0, most_shown)) + (text.size() > most_shown ? "...\"" : "\"");
}

}  // namespace gridq
