// The caller's stdin, which is read only for `--stdin`.
#pragma once

#include "live/files/tree.hpp"
#include "messages/job.hpp"

namespace gridq {

/// All of stdin, in a temporary file without a name.
class SpooledStdin {
 public:
  SpooledStdin();

  /// For the upload.
  live::TreeEntry entry() const;

 private:
  live::File file_;
};

bool is_shell(const std::string& program);

/// Empty unless stdin is a pipe or a file, and the command a shell that would take its script from
/// there.
std::string warning_of_unread_script(const Command& command);

}  // namespace gridq
