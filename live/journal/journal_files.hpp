// Notices that an open journal's files were deleted, replaced or overwritten. SQLite does not: it
// goes on committing to files that no later broker will find.
#pragma once

#include "live/system/file.hpp"

namespace gridq::live {

class JournalFiles {
 public:
  /// Once SQLite has opened them.
  explicit JournalFiles(fs::path journal);

  const fs::path& path() const { return journal_; }
  /// The write-ahead log, which a journal on a file server lacks.
  std::optional<fs::path> log() const { return log_id_ ? std::optional{log_} : std::nullopt; }
  /// The names no longer lead to the files that are open.
  bool are_gone() const;
  /// Somebody has written to the journal since `note_own_write`.
  bool are_overwritten() const;
  void note_own_write();

 private:
  fs::path journal_;
  fs::path log_;
  std::optional<FileId> journal_id_;
  std::optional<FileId> log_id_;
  std::pair<std::int64_t, std::uint32_t> written_;
};

}  // namespace gridq::live
