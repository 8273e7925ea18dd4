// A config with all that it names, read and checked, so that a run cannot meet bad input.
#pragma once

#include <map>

#include "sim/platform/platform_file.hpp"
#include "sim/run_result.hpp"
#include "sim/workload/trace.hpp"

namespace gridq::sim {

struct Scenario {
  GridConfig config;
  /// By the workload's position.
  std::map<std::size_t, const Trace*> traces;
  const PlatformFile* platform = nullptr;
  /// When arrivals stop.
  Time end;
  /// What the agents start from.
  LearnedStates learned;
};

/// PLACEMENT/SHARING.
std::string policy_name(const GridConfig& config);

/// Reads each file once, however many scenarios name it. It must outlive them.
class Inputs {
 public:
  /// For `parse_config`.
  HostLister host_lister();
  /// Throws an InputError if the config lacks what a simulation needs, or a file is bad.
  Scenario prepare(GridConfig config);

  /// Trace records, by reason.
  std::map<std::string, std::uint64_t> skipped() const;
  /// What was left out of the files or assumed of them, each with the name of its file.
  std::vector<std::string> notes() const;

 private:
  struct Surveyed {
    PlatformFile file;
    std::vector<PlatformHost> hosts;
    /// The pairs of hosts that had routes in the last config.
    std::vector<std::array<std::string, 2>> joined;
  };

  Surveyed& platform(const std::filesystem::path& path);
  const PlatformFile& checked_platform(const GridConfig& config);
  const Trace& trace(const std::filesystem::path& path, const Classes& classes);

  std::map<std::filesystem::path, Surveyed> platforms_;
  /// With the names of the classes, since records know theirs by position.
  std::map<std::filesystem::path, std::map<std::vector<std::string>, Trace>> traces_;
};

}  // namespace gridq::sim
