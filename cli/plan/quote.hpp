#pragma once

#include <string>
#include <string_view>

#include "agents/text/strings.hpp"

namespace gridq::cli {

/// The start of a user's text, in quotes, for a message.
inline std::string quote(std::string_view text) {
  constexpr std::size_t most_shown = 60;
  return '"' + printable(text.substr(0, most_shown)) + (text.size() > most_shown ? "...\"" : "\"");
}

}  // namespace gridq::cli
