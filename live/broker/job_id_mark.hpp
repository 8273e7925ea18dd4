// Keeps a restored journal from giving out again the ids of the jobs that it never knew. Their logs
// are still there, and their users may still wait for them.
#pragma once

#include "live/journal/sqlite_journal.hpp"
#include "live/system/file.hpp"

namespace gridq::live {

/// A file beside the journal, with the journal's id and its last job's.
class JobIdMark {
 public:
  /// Moves the journal's count past the mark, and past the logs in `folder`.
  JobIdMark(const fs::path& folder, SqliteJournal& journal);

  /// After each commit.
  void update();

 private:
  SqliteJournal& journal_;
  File file_;
  JobId marked_{};
};

}  // namespace gridq::live
