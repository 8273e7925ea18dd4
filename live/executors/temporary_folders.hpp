// Tasks' TMPDIRs: empty, private, and with paths short enough to bind Unix sockets beneath them.
#pragma once

#include <sys/stat.h>

#include <set>
#include "live/system/file.hpp"

namespace gridq::live {

/// In `parent`, or in /tmp if that is empty or too deep. There its name starts with `prefix`.
fs::path make_temporary_folder(const fs::path& parent, const std::string& prefix);

/// One resource's. Making a folder for each short task would be a tenth of its cost, so one that a
/// task has not touched is used again.
class TemporaryFolders {
 public:
  struct Folder {
    fs::path path;
    struct stat as_made {};
  };

  /// Removes those that an earlier agent left in /tmp, but for those still `in_use`. The caller
  /// empties `parent`.
  explicit TemporaryFolders(fs::path parent, const std::set<fs::path>& in_use = {});
  TemporaryFolders(const TemporaryFolders&) = delete;
  TemporaryFolders& operator=(const TemporaryFolders&) = delete;
  ~TemporaryFolders() { remove_from_tmp(); }

  Folder take();
  /// Whether it is fit for another task. If not, the caller removes it.
  bool take_back(const Folder& folder);

 private:
  void remove_from_tmp(const std::set<fs::path>& in_use = {}) const;

  fs::path parent_;
  std::string prefix_;
  std::vector<Folder> spare_;
};

}  // namespace gridq::live
