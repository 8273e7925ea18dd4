#include "sim/experiment/on_grid.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>

#include "base/strings.hpp"
#include "live/system/spawn.hpp"

namespace gridq::sim {
namespace {

/// Like "1-4,7-7".
std::string array_of(std::span<const std::size_t> runs) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; last < runs.size(); ++last) {
    if (last + 1 == runs.size() || runs[last + 1] != runs[last] + 1) {
      ranges.push_back(fmt::format("{}-{}", runs[first] + 1, runs[last] + 1));
      first = last + 1;
    }
  }
  return fmt::format("{}", fmt::join(ranges, ","));
}

std::vector<std::string> task_command(const std::string& gridq, const SimOptions& options) {
  std::vector<std::string> words{gridq, "sim", fmt::format("--seed={}", options.seed),
                                 fmt::format("--seeds={}", options.seeds), "--out=" + options.out};
  for (const auto& [flag, values] : {std::pair{"--policy=", &options.policies},
                                     {"--set=", &options.overrides},
                                     {"--sweep=", &options.sweeps}}) {
    for (const std::string& value : *values) {
      words.push_back(flag + value);
    }
  }
  words.push_back(std::filesystem::absolute(options.config));
  for (std::string& word : words) {
    word =
        fmt::format("{}", fmt::join(split(word, '{'), "{{"));  // In an array it is a placeholder.
  }
  words.emplace_back("--only={}");
  return words;
}

}  // namespace

int run_on_grid(const SimOptions& options, std::span<const std::size_t> runs) {
  const std::string gridq = live::gridq_program();
  std::vector<std::string> words{gridq, "submit",  "--wait",       "--name",
                                 "sim", "--array", array_of(runs), "--"};
  std::ranges::move(task_command(gridq, options), std::back_inserter(words));
  const pid_t pid = live::spawn({.arguments = words,
                                 .environment = live::own_environment(),
                                 .folder = ".",
                                 // Standard output is for the results alone.
                                 .out = STDERR_FILENO,
                                 .err = STDERR_FILENO,
                                 .own_session = false});
  int status = 0;
  if (::waitpid(pid, &status, 0) != pid) {
    live::throw_errno("cannot wait for " + gridq);
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

}  // namespace gridq::sim
