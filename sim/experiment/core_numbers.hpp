// Numbers the cores on which jobs ran, for tools that draw a core per row. A simulated resource
// only counts its cores, so the numbers are made up afterwards.
#pragma once

#include <map>
#include <string>

#include "messages/quantity.hpp"

namespace gridq::sim {

class CoreNumbers {
 public:
  /// The cores of one resource.
  CoreNumbers(std::uint64_t first, std::uint64_t count) : free_since_{{Time{}, {first, count}}} {}

  /// Like "0-3 8". Jobs must come in the order of their ends. Two share a core only if more cores
  /// were taken at once than there are, as when one is paused for the other.
  std::string take(std::uint64_t count, Time start, Time end);

 private:
  struct Range {
    std::uint64_t first = 0;
    std::uint64_t count = 0;
  };

  std::multimap<Time, Range> free_since_;
};

}  // namespace gridq::sim
