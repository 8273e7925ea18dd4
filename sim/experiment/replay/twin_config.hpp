// Turns a live grid's config into that of its simulated twin.
#pragma once

#include <filesystem>

#include "sim/experiment/replay/recording.hpp"

namespace gridq::sim {

struct TwinRequest {
  /// The live config, which has been checked.
  std::string text;
  std::filesystem::path file;
  std::string broker;
  /// Whether the recording lists all resources that count, or only those that ran jobs.
  bool knows_who_is_up = false;
  /// Of the live grid.
  std::vector<PoolStatus> pools;
  std::vector<std::string> overrides;
};

struct TwinConfig {
  /// Its one workload is the trace `twin_trace`, beside it.
  std::string text;
  /// Those that are still to be applied to it.
  std::vector<std::string> overrides;
  bool has_capped_link = false;
};

inline constexpr std::string_view twin_trace = "jobs.csv";

/// Each resource gets a table of its own, since the members of a counted one differ in speed.
/// `resource.NAME.count=0` takes one away.
TwinConfig twin_config(const TwinRequest& request, const Recording& recording);

}  // namespace gridq::sim
