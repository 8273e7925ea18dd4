// A SimGrid platform file, parted into what SimGrid loads and the profiles that gridq plays.
#pragma once

#include <filesystem>

#include "sim/platform/profile.hpp"

namespace gridq::sim {

/// A host that is added to every platform. It runs no agent, and so it never fails.
inline constexpr std::string_view backstage_host = "(backstage)";

struct PlatformFile {
  struct Profiled {
    enum class Kind : std::uint8_t { host_state, speed, link_state, bandwidth, latency };

    Kind kind{};
    /// A host or a link.
    std::string name;
    Profile profile;
  };

  std::filesystem::path path;
  /// Without its profiles, actors and <config>, and with every line where it was.
  std::string xml;
  std::vector<Profiled> profiles;
  /// Of the file and its profiles.
  std::string digest;
  /// What was left out, for the user to check.
  std::vector<std::string> notes;
};

/// Profiles are read from the folder of `path`. Throws an InputError with the line of the first
/// problem. Only SimGrid finds the rest: see survey.hpp.
PlatformFile parse_platform(std::string text, const std::filesystem::path& path);
PlatformFile read_platform(const std::filesystem::path& path);

}  // namespace gridq::sim
