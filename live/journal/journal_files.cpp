#include "live/journal/journal_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace gridq::live {
namespace {

/// Straight from the kernel, since a preloaded clock such as libfaketime shifts files' times too.
std::pair<std::int64_t, std::uint32_t> stored_write_time(const fs::path& file) {
  struct statx found {};
  ::syscall(SYS_statx, AT_FDCWD, file.c_str(), 0, STATX_MTIME, &found);
  return {found.stx_mtime.tv_sec, found.stx_mtime.tv_nsec};
}

}  // namespace

JournalFiles::JournalFiles(fs::path journal)
    : journal_(std::move(journal)),
      log_(journal_.string() + "-wal"),
      journal_id_(file_id(journal_)),
      log_id_(file_id(log_)) {
  note_own_write();
}

bool JournalFiles::are_gone() const {
  return file_id(journal_) != journal_id_ || file_id(log_) != log_id_;
}

bool JournalFiles::are_overwritten() const {
  // Without a log it lies on a file server, which may set the time later.
  return log_id_ && stored_write_time(journal_) != written_;
}

void JournalFiles::note_own_write() { written_ = stored_write_time(journal_); }

}  // namespace gridq::live
