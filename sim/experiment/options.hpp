// What a user asks of `gridq sim`.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gridq::sim {

struct SimOptions {
  std::string config;
  std::vector<std::string> policies;
  std::vector<std::string> overrides;
  std::vector<std::string> sweeps;
  std::uint64_t seed = 1;
  std::uint64_t seeds = 1;
  unsigned parallel = 1;
  std::string out;
  /// The one run to make, counted from 1, or 0 for all.
  std::uint64_t only = 0;
  bool on_grid = false;
  std::string save_learned;
  std::string save_history;
  bool json = false;
};

}  // namespace gridq::sim
