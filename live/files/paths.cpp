#include "live/files/paths.hpp"

#include <algorithm>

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
  while (!path.empty() && !named_.contains(path.native())) {
    path = path.parent_path();
  }
  return !path.empty() || named_.contains(".");
}

}  // namespace gridq::live
