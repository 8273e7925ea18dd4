// The files that Slurm's --input, --output and --error name by patterns such as "%x-%j.out".
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace gridq::slurm_commands {

/// `value_of` gives the text for a letter, or nothing for one that stays as it is.
std::string fill_pattern(std::string_view pattern,
                         const std::function<std::optional<std::string>(char)>& value_of);

/// Each is a pattern, or empty for a stream that stays as it is.
struct Streams {
  std::string input;
  std::string output;
  /// Without it, errors go where the output goes.
  std::string error;
  bool appends = false;

  /// Opens them as this process's own, by the SLURM_ variables.
  void redirect() const;
};

/// Empty if it is not set.
std::string variable(const char* name);

}  // namespace gridq::slurm_commands
