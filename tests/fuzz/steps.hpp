// Several messages in one input. Each is a byte that says where it goes, and its bytes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gridq::testing {

struct FuzzStep {
  std::uint8_t way = 0;
  std::string bytes;
};

/// Unlike a length, it stays right when a mutation inserts or removes bytes.
inline constexpr std::string_view step_end = "<END>";

inline std::string joined(const std::vector<FuzzStep>& steps) {
  std::string input;
  for (const FuzzStep& step : steps) {
    input.append(1, static_cast<char>(step.way)).append(step.bytes).append(step_end);
  }
  return input;
}

inline std::vector<FuzzStep> steps_in(std::string_view input) {
  constexpr std::size_t most_steps = 16;
  std::vector<FuzzStep> steps;
  while (!input.empty() && steps.size() < most_steps) {
    const std::size_t end = std::min(input.find(step_end, 1), input.size());
    steps.push_back({static_cast<std::uint8_t>(input[0]), std::string{input.substr(1, end - 1)}});
    input.remove_prefix(std::min(end + step_end.size(), input.size()));
  }
  return steps;
}

}  // namespace gridq::testing
