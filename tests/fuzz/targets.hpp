// What the fuzzers feed. A target must neither crash, hang nor throw, whatever its bytes.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace gridq::testing {

struct FuzzTarget {
  std::string name;
  /// Valid inputs to start from.
  std::function<std::vector<std::string>()> seeds;
  /// Returns whether the input was taken for valid.
  std::function<bool(std::string_view)> feed;
};

/// Between agents: broker, router and resource.
FuzzTarget frames_target();
/// From clients, to a broker with a real journal.
FuzzTarget requests_target();
std::vector<FuzzTarget> parser_targets();

inline std::vector<FuzzTarget> fuzz_targets() {
  std::vector<FuzzTarget> targets = parser_targets();
  targets.push_back(frames_target());
  targets.push_back(requests_target());
  return targets;
}

}  // namespace gridq::testing
