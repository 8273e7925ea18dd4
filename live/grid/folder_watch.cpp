#include "live/grid/folder_watch.hpp"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "live/system/log.hpp"

namespace gridq::live {

FolderWatch::FolderWatch(Loop& loop, const fs::path& folder, std::function<void()> on_change)
    : events_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  constexpr std::uint32_t changes = IN_DELETE | IN_MOVE | IN_CLOSE_WRITE | IN_MOVE_SELF;
  if (!events_ || ::inotify_add_watch(events_.descriptor(), folder.c_str(), changes) < 0) {
    log::warn("cannot watch {}: {}", folder.string(), std::strerror(errno));
    return;
  }
  for (fs::path above = folder.parent_path(); above.has_relative_path();
       above = above.parent_path()) {
    ::inotify_add_watch(events_.descriptor(), above.c_str(), IN_MOVE_SELF);
  }
  watch_ = loop.on_readable(events_.descriptor(), [this, on_change = std::move(on_change)] {
    std::array<char, 4096> ignored{};
    while (::read(events_.descriptor(), ignored.data(), ignored.size()) > 0) {
    }
    on_change();
  });
}

}  // namespace gridq::live
