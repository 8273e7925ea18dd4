// Tells files apart by their content. All of it waits for the disk, and any thread may call it.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "live/files/tree.hpp"

namespace gridq::live {

/// BLAKE2b-256, in hexadecimal digits.
std::string digest_of(const fs::path& file);
bool is_digest(std::string_view text);

/// Returns once any further change of the file would show in its stamp. File systems read a clock
/// that moves in steps.
void await_next_stamp(const FileStamp& stamp);

/// Reads each version of a file once, however many tasks need it.
class Digests {
 public:
  /// Throws SpoiledFiles if the file is no longer the version that was listed.
  std::string of(const TreeEntry& file);

 private:
  struct Known {
    std::mutex mutex;
    FileStamp stamp;
    std::string digest;
  };

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Known>> by_path_;
};

}  // namespace gridq::live
