#include "live/files/paths.hpp"

#include <fnmatch.h>
#include <algorithm>
#include <utility>

namespace gridq::live {

std::optional<fs::path> inside_path(const std::string& text) {
  fs::path path = fs::path{text}.lexically_normal();
  path = path.has_filename() ? path : path.parent_path();
  const bool leaves = text.empty() || text.find('\0') != std::string::npos || path.empty() ||
                      path.is_absolute() || *path.begin() == "..";
  return leaves ? std::nullopt : std::optional{path};
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return inside_path(path.lexically_relative(folder)).has_value();
}

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder}) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

bool may_be_glob(std::string_view path) {
  return path.find_first_of("*?[") != std::string_view::npos;
}

std::vector<std::string> paths_matching(const fs::path& root, const std::string& pattern) {
  std::error_code absent;
  if (fs::exists(fs::symlink_status(root / pattern, absent))) {
    return {pattern};
  }
  const std::optional<fs::path> parts = inside_path(pattern);
  if (!parts || !may_be_glob(pattern)) {
    return {};
  }
  std::vector<std::string> found{""};
  for (const fs::path& part : *parts) {
    for (const std::string& folder : std::exchange(found, {})) {
      if (!fs::is_directory(root / folder, absent)) {
        continue;
      }
      for (const std::string& name : names_in(root / folder)) {
        if (!name.starts_with(staging_prefix) &&
            ::fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) == 0) {
          found.push_back(fs::path{folder} / name);
        }
      }
    }
  }
  return found;
}

NamedPaths NamedPaths::with_globs(const std::vector<std::string>& paths) {
  NamedPaths named{paths};
  std::ranges::copy_if(named.named_, std::back_inserter(named.globs_), may_be_glob);
  return named;
}

NamedPaths::NamedPaths(const std::vector<std::string>& paths) {
  for (const std::string& text : paths) {
    fs::path path = inside_path(text).value_or("");
    named_.insert(path);
    for (; !path.empty(); path = path.parent_path()) {
      ways_.insert(path);
    }
  }
}

bool NamedPaths::holds(fs::path path) const {
  const auto matches = [&](const std::string& glob) {
    return ::fnmatch(glob.c_str(), path.c_str(), FNM_PATHNAME | FNM_PERIOD) == 0;
  };
  while (!path.empty() && !named_.contains(path.native()) &&
         std::ranges::none_of(globs_, matches)) {
    path = path.parent_path();
  }
  return !path.empty() || named_.contains(".");
}

}  // namespace gridq::live
