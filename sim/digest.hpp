// Tells whether an input has changed. It guards against accidents, not against forgery.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>
#include <string_view>

namespace gridq::sim {

inline std::string digest_of(std::string_view bytes) {
  return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes));
}

}  // namespace gridq::sim
