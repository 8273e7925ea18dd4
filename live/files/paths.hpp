// Relative paths in a job's folder.
#pragma once

#include <set>

#include "live/system/file.hpp"

namespace gridq::live {

/// Starts the names of folders in which outputs gather until they are whole. They are never sent.
inline constexpr std::string_view staging_prefix = ".gridq-";

/// The input that holds a job's standard input.
inline constexpr std::string_view stdin_name = ".gridq-stdin";

/// Without `.` parts or a final slash. Nothing if it is absolute or leads out of its folder.
std::optional<fs::path> inside_path(const std::string& text);
/// By their text alone. A folder is within itself.
bool is_within(const fs::path& path, const fs::path& folder);
/// Sorted.
std::vector<std::string> names_in(const fs::path& folder);

/// Whether it has a `*`, a `?` or a `[`.
bool may_be_glob(std::string_view path);
/// The path itself if it is in `root`. Otherwise, sorted, what matches it there as in a shell.
std::vector<std::string> paths_matching(const fs::path& root, const std::string& pattern);

/// The inputs or outputs that a user has named.
class NamedPaths {
 public:
  NamedPaths() = default;
  explicit NamedPaths(const std::vector<std::string>& paths);

  /// Those that may be globs then also stand for what they match.
  static NamedPaths with_globs(const std::vector<std::string>& paths);

  /// Whether it is one of them, or lies in one.
  bool holds(fs::path path) const;
  /// Whether it is one of them, or a folder on the way to one.
  bool leads_to_one(const fs::path& path) const { return ways_.contains(path.native()); }

 private:
  std::set<std::string> named_;
  std::set<std::string> ways_;
  std::vector<std::string> globs_;
};

}  // namespace gridq::live
