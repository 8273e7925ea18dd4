// Amounts of resources as people write them: "4", "500m", "2GiB", "[0.5, 1.2]".
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/words.hpp"
#include "planner/packing/problem.hpp"

namespace gridq::packing {

inline constexpr std::size_t most_replicas = 10'000'000;

/// Zero needs no unit, and so goes with any.
enum class Unit { any, number, bytes, bytes_per_second };

/// One value, or one for each time step.
struct Series {
  std::vector<double> values;
  Unit unit = Unit::any;

  /// Reads one more value. `implied` is the unit of a bare number.
  void append(std::string_view text, std::string_view implied = {});
};

Series parse_series(std::string_view text, std::string_view implied = {});

/// A whole number of replicas or nodes. A spreadsheet's "3.0" is one.
Count parse_count(std::string_view text);

/// The same for all spellings of one resource, such as "CPU" and "cores".
std::string resource_key(std::string_view name);

std::string amount_text(double value, Unit unit);
std::string_view unit_name(Unit unit);

}  // namespace gridq::packing
