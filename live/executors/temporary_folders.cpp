#include "live/executors/temporary_folders.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "messages/ids.hpp"

namespace gridq::live {
namespace {

/// A socket's path has at most 107 bytes, and programs add 30 to 50 of their own.
constexpr std::size_t longest_tmpdir = 56;
constexpr const char* shared_tmp = "/tmp";

bool is_as_made(const TemporaryFolders::Folder& folder) {
  const struct stat& made = folder.as_made;
  struct stat now {};
  return ::lstat(folder.path.c_str(), &now) == 0 && now.st_ino == made.st_ino &&
         now.st_mode == made.st_mode && now.st_uid == made.st_uid && now.st_gid == made.st_gid &&
         now.st_ctim.tv_sec == made.st_ctim.tv_sec && now.st_ctim.tv_nsec == made.st_ctim.tv_nsec;
}

}  // namespace

fs::path make_temporary_folder(const fs::path& parent, const std::string& prefix) {
  std::string near = parent / "tmpXXXXXX";
  std::string far = fs::path{shared_tmp} / (prefix + "XXXXXX");
  if ((parent.empty() || near.size() > longest_tmpdir) && ::mkdtemp(far.data()) != nullptr) {
    return far;
  }
  if (parent.empty() || ::mkdtemp(near.data()) == nullptr) {
    throw_errno("cannot make a temporary folder in " +
                (parent.empty() ? shared_tmp : parent.string()));
  }
  return near;
}

TemporaryFolders::TemporaryFolders(fs::path parent, const std::set<fs::path>& in_use)
    : parent_(std::move(parent)),
      prefix_(
          fmt::format("gridq-{:016x}-", static_cast<std::uint64_t>(agent_id(parent_.native())))) {
  remove_from_tmp(in_use);
}

void TemporaryFolders::remove_from_tmp(const std::set<fs::path>& in_use) const {
  std::error_code absent;
  for (fs::directory_iterator entry{shared_tmp, absent}, end; !absent && entry != end;
       entry.increment(absent)) {
    if (struct stat status{}; entry->path().filename().native().starts_with(prefix_) &&
                              ::lstat(entry->path().c_str(), &status) == 0 &&
                              status.st_uid == ::geteuid() && !in_use.contains(entry->path())) {
      remove_tree(entry->path());
    }
  }
}

TemporaryFolders::Folder TemporaryFolders::take() {
  while (!spare_.empty()) {
    Folder folder = std::move(spare_.back());
    spare_.pop_back();
    if (is_as_made(folder)) {  // The system may have cleaned /tmp meanwhile.
      return folder;
    }
  }
  Folder folder{make_temporary_folder(parent_, prefix_)};
  ::lstat(folder.path.c_str(), &folder.as_made);
  return folder;
}

bool TemporaryFolders::take_back(const Folder& folder) {
  // The change time can be too coarse to show what a quick task has added.
  std::error_code gone;
  const bool is_untouched = is_as_made(folder) && fs::is_empty(folder.path, gone);
  if (is_untouched) {
    spare_.push_back(folder);
  }
  return is_untouched;
}

}  // namespace gridq::live
