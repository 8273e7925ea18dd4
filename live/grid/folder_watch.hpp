// Tells of what may have taken a folder's files away, without waking an idle agent.
#pragma once

#include "live/system/file.hpp"
#include "live/system/loop.hpp"

namespace gridq::live {

class FolderWatch {
 public:
  /// `on_change` follows when a file in the folder is deleted, moved or rewritten, or a folder
  /// above it is moved.
  FolderWatch(Loop& loop, const fs::path& folder, std::function<void()> on_change);

 private:
  File events_;
  Loop::Watch watch_;
};

}  // namespace gridq::live
