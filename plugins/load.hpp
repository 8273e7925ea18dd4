// From a config's `plugins` to the tables of policies that its agents choose from.
#pragma once

#include "broker/policies.hpp"

namespace gridq::plugins {

/// Hears once that a policy has thrown, or answered out of range. If it returns, a built-in policy
/// stands in from then on.
using OnFault = std::function<void(const std::string& problem)>;

/// For a simulation, whose figures would no longer be that policy's.
[[noreturn]] void end_run(const std::string& problem);

struct Loaded {
  /// The built-in ones, and those of the libraries with their parameters.
  Policies policies;
  /// Whole paths.
  std::vector<std::filesystem::path> libraries;
};

/// Takes what `parse_config` takes, and comes before it. Throws an InputError with the file, line
/// and key of the first problem.
Loaded load(const std::string& text, const std::filesystem::path& file,
            const std::vector<std::string>& overrides = {}, const OnFault& on_fault = end_run);

/// `load`, then `parse_config`, for a caller that runs no policy.
GridConfig checked_config(const std::string& text, const std::filesystem::path& file,
                          const std::vector<std::string>& overrides = {});

struct Invited {
  Policies policies;
  /// Also of those that only other agents run.
  PolicyNames names;
};

/// For a resource that has the config from an access file, whose paths are another machine's. Only
/// if its own sharing policy is not built in does it load the libraries, by name from `folder`.
Invited load_invited(const std::string& text, const std::filesystem::path& file,
                     const std::filesystem::path& folder, const OnFault& on_fault = end_run);

}  // namespace gridq::plugins
