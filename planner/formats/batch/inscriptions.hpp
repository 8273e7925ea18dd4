// The texts on a coloured net's places and arcs, as far as a batch needs them: tokens, not code.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "messages/quantity.hpp"

namespace gridq::batch {

struct Multiset {
  /// A tuple goes by its first part, and the plain token `()` has no name.
  std::vector<std::string> tokens;
  /// From `@+5`.
  Duration delay;
};

/// Reads 1`a++2`("b",3)@+5, with ' for ` as in PNML, and [a,b]. Throws an InputError for an
/// expression that would have to be evaluated, or for more than `most` tokens.
Multiset parse_multiset(std::string_view text, std::size_t most);

/// The delay in `@+30`, if it is a constant.
std::optional<Duration> parse_delay(std::string_view text);

}  // namespace gridq::batch
