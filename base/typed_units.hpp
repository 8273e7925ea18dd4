// Quantities as people type them in a flag. Beyond what a file may hold, that is Slurm's "4G",
// "10:00", "0:10:00" and "2-12:00:00", and sums such as "1h30m".
#pragma once

#include "base/units.hpp"

namespace gridq {

template <class Q>
Q parse_typed(std::string_view text) {
  return parse_quantity<Q>(text);
}

template <>
Duration parse_typed(std::string_view text);

template <>
Bytes parse_typed(std::string_view text);

}  // namespace gridq
