#include "live/files/tree.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace gridq::live {
namespace {

class TreeWalk {
 public:
  TreeWalk(fs::path root, const std::vector<std::string>& named, TreeRules rules)
      : root_(std::move(root)), named_(named), rules_(rules) {}

  void add_named(const fs::path& name) {
    if (::access((root_ / name).c_str(), R_OK) != 0) {
      throw_errno(name);
    }
    if (!rules_.is_own && !is_within(fs::canonical(root_ / name), fs::canonical(root_))) {
      throw std::runtime_error(fmt::format("{} is a link out of the job's folder", name.string()));
    }
    add(name);
  }

  FileTree take() { return std::move(tree_); }

 private:
  using Kind = RecordHeader::Kind;

  void add(const fs::path& name) {
    const fs::path path = root_ / name;
    struct stat status {};
    if (::lstat(path.c_str(), &status) != 0) {
      if (errno == ENOENT && !named_.leads_to_one(name)) {
        return;  // It has gone since its folder was read.
      }
      throw_errno(name);
    }
    if (!S_ISLNK(status.st_mode)) {
      add_content(name, status);
    } else if (is_followed(name)) {
      if (::stat(path.c_str(), &status) != 0) {
        throw_errno(name);
      }
      left_by_links_.push_back(fs::canonical(path.parent_path()));
      add_content(name, status);
      left_by_links_.pop_back();
    } else if (rules_.stream_version >= links_and_times) {
      push(Kind::link, name, fs::read_symlink(path), status);
    }
  }

  bool is_followed(const fs::path& name) const {
    const fs::path path = root_ / name;
    std::error_code dangles;
    const fs::path real = fs::canonical(path, dangles);
    if (dangles) {
      return false;
    }
    const bool is_inside = is_within(real, fs::canonical(root_));
    if (named_.leads_to_one(name)) {
      return is_inside || rules_.is_own;
    }
    const auto is_entered_again = [&](const fs::path& folder) { return is_within(folder, real); };
    if (is_entered_again(fs::canonical(path.parent_path())) ||
        std::ranges::any_of(left_by_links_, is_entered_again)) {
      return false;
    }
    if (rules_.stream_version < links_and_times) {
      return is_inside || rules_.is_own;
    }
    const auto target = inside_path(name.parent_path() / fs::read_symlink(path));
    const bool works_there =
        target && named_.holds(*target) && fs::equivalent(root_ / *target, real, dangles);
    return is_inside && !works_there;
  }

  void add_content(const fs::path& name, const struct stat& status) {
    const fs::path path = root_ / name;
    if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode)) {
      throw std::runtime_error(fmt::format("{} is no plain file or folder", name.string()));
    }
    if (::access(path.c_str(), R_OK) != 0 && errno != ENOENT) {
      throw_errno(name);
    }
    if (S_ISREG(status.st_mode)) {
      push(Kind::file, name, path, status);
      return;
    }
    push(Kind::folder, name, {}, status);
    for (const std::string& child : names_in(path)) {
      if (!child.starts_with(staging_prefix)) {
        add(name == "." ? fs::path{child} : name / child);
      }
    }
  }

  void push(Kind kind, const fs::path& name, const fs::path& source, const struct stat& status) {
    tree_.push_back({kind, static_cast<std::uint16_t>(status.st_mode & 0777U), name, source,
                     FileStamp::of(status)});
  }

  fs::path root_;
  NamedPaths named_;
  TreeRules rules_;
  /// The folders of the links that are being followed. A link back to one would make a loop.
  std::vector<fs::path> left_by_links_;
  FileTree tree_;
};

}  // namespace

FileStamp FileStamp::of(const struct stat& status) {
  return {status.st_ino,
          Bytes{static_cast<std::uint64_t>(status.st_size)},
          {status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
          {status.st_ctim.tv_sec, status.st_ctim.tv_nsec}};
}

FileStamp FileStamp::at(const fs::path& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? of(status) : FileStamp{.size = Bytes{~0ULL}};
}

FileTree list_tree(const fs::path& root, const std::vector<std::string>& named, TreeRules rules) {
  TreeWalk walk{root, named, rules};
  for (const std::string& text : named) {
    const std::optional<fs::path> name = inside_path(text);
    if (!name) {
      throw std::runtime_error(fmt::format("{} is outside the job's folder", text));
    }
    walk.add_named(*name);
  }
  return walk.take();
}

FileTree list_matching(const fs::path& root, const std::vector<std::string>& required,
                       const std::vector<std::string>& optional, TreeRules rules) {
  std::vector<std::string> named;
  for (const std::string& pattern : required) {
    const std::vector<std::string> found =
        may_be_glob(pattern) ? paths_matching(root, pattern) : std::vector{pattern};
    if (found.empty()) {
      throw std::runtime_error(pattern + " matches nothing");
    }
    named.insert(named.end(), found.begin(), found.end());
  }
  for (const std::string& pattern : optional) {
    std::ranges::copy(paths_matching(root, pattern), std::back_inserter(named));
  }
  return list_tree(root, named, rules);
}

}  // namespace gridq::live
