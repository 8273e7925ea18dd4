// Wording that several verbs share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gridq::cli {

/// "1 file", "2 files".
inline std::string counted(std::uint64_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

}  // namespace gridq::cli
