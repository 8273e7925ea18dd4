// The points of `--sweep KEY=A,B,C`.
#pragma once

#include <string>
#include <vector>

namespace gridq::sim {

struct Setting {
  std::string key;
  std::string value;

  std::string text() const { return key + '=' + value; }
};

/// A value for each key that is swept.
using Point = std::vector<Setting>;

/// Every combination, with the last key changing fastest. No sweep gives one empty point.
/// A comma inside brackets, braces or quotes is part of its value.
std::vector<Point> points_of(const std::vector<std::string>& sweeps);

}  // namespace gridq::sim
