// A broker numbers its renewals upwards from a start that its incarnation sets, so that a round
// also tells which of its lives it is from.
#pragma once

#include <cstdint>

namespace gridq {

/// A life with more rounds than this seems to restart, which costs only the inputs under way.
inline constexpr std::uint64_t rounds_per_life = 1U << 20U;

constexpr std::uint64_t round_before_first(std::uint64_t incarnation) {
  return incarnation * rounds_per_life;
}

constexpr bool of_one_life(std::uint64_t round, std::uint64_t other) {
  return round / rounds_per_life == other / rounds_per_life;
}

}  // namespace gridq
