// Syncs a journal's write-ahead log on a disk thread, so that the broker goes on answering while
// the disk is slow. The commits that are made during one sync share the next.
#pragma once

#include <deque>

#include "agents/alarm.hpp"
#include "live/system/disk_threads.hpp"
#include "live/system/file.hpp"

namespace gridq::live {

class LogSync {
 public:
  using Action = std::function<void()>;

  /// Without a log, SQLite syncs each commit itself. `check` precedes every report of a sync, and
  /// may throw.
  LogSync(DiskThreads& disk, const std::optional<fs::path>& log, Action check);

  void note_commit() {
    ++commits_;
    start_.ring_soon();
  }
  /// Runs `then`, as an event of its own, once the commits so far are on the disk. Waiters keep
  /// their order. A failed sync throws a JournalError, which must end the broker: the kernel may
  /// have dropped the data, and a second try would not say so.
  void when_synced(Action then);
  /// Waits for the disk, and runs the waiters.
  void sync_now();

 private:
  void start();
  void on_synced(std::uint64_t commits);

  DiskQueue queue_;
  std::shared_ptr<const File> log_;
  Action check_;
  std::uint64_t commits_ = 0;
  std::uint64_t synced_ = 0;
  bool under_way_ = false;
  /// Each with the number of commits that it waits for.
  std::deque<std::pair<std::uint64_t, Action>> waiters_;
  Alarm start_{queue_.loop(), [this] { start(); }};
};

}  // namespace gridq::live
