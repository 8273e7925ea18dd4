// GPUs as people ask for them: a whole number, or a share of one.
#pragma once

#include <cmath>

#include "messages/agent.hpp"

namespace gridq {

/// Returns whether the amount is such. A share is rounded down, so that three thirds fit.
inline bool set_gpus(Needs& needs, double amount) {
  constexpr double most_gpus = 1024;
  const double parts = std::floor(amount * parts_per_gpu + 1e-6);
  const bool is_share = parts >= 1 && parts < parts_per_gpu;
  const bool is_whole = amount >= 0 && amount <= most_gpus && amount == std::floor(amount);
  if (!is_share && !is_whole) {
    return false;
  }
  needs.gpus = is_share ? 1 : static_cast<std::uint32_t>(amount);
  needs.gpu_share = is_share ? static_cast<std::uint16_t>(parts) : std::uint16_t{0};
  return true;
}

}  // namespace gridq
