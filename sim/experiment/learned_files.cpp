#include "sim/experiment/learned_files.hpp"

#include <fmt/core.h>

#include "agents/learning/learned.hpp"
#include "base/files.hpp"
#include "base/strings.hpp"

namespace gridq::sim {

LearnedStates read_learned(const GridConfig& config) {
  constexpr Bytes largest_state{256'000'000};
  LearnedStates states;
  std::filesystem::path named;
  for (const AgentConfig& agent : config.agents) {
    if (agent.policy.learned.empty()) {
      continue;
    }
    named = agent.policy.learned;
    const std::filesystem::path file = named / (agent.name + ".json");
    // A file that cannot even be looked for is left to `read_file`, which says why.
    if (std::error_code error; !std::filesystem::exists(file, error) && !error) {
      continue;
    }
    const std::string& text = states[agent.name] = read_file(file, largest_state);
    try {
      parse_learned(text);
    } catch (const InputError& error) {
      throw InputError(Origin{file.string()}, error.what());
    }
  }
  if (states.empty() && !named.empty()) {
    fmt::print(stderr, "{} has no learned state for these agents, so they start afresh\n",
               printable(named.string()));
  }
  return states;
}

void write_learned(const LearnedStates& states, const std::filesystem::path& folder) {
  for (const auto& [agent, text] : states) {
    write_file(folder / (agent + ".json"), text);
  }
}

}  // namespace gridq::sim
