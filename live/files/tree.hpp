// Lists the files, folders and links that a stream is to carry.
#pragma once

#include <sys/stat.h>

#include <vector>

#include "live/files/paths.hpp"
#include "live/files/stream_format.hpp"
#include "messages/agent.hpp"

namespace gridq::live {

/// Differs for each version of a file. The time of change tells of a rewrite that keeps the rest.
struct FileStamp {
  std::uint64_t inode = 0;
  Bytes size;
  FileTime modified{};
  FileTime changed{};

  static FileStamp of(const struct stat& status);
  /// Of what the path leads to. It equals no other if that is not there.
  static FileStamp at(const fs::path& path);
  bool operator==(const FileStamp&) const = default;
};

struct TreeEntry {
  RecordHeader::Kind kind{};
  std::uint16_t mode = 0;
  /// Its path in the stream.
  std::string name;
  /// Where a file lies, or what a link says.
  std::string source;
  FileStamp stamp;
};

/// Each folder comes before what it holds.
using FileTree = std::vector<TreeEntry>;

struct TreeRules {
  /// A user's own folder, in which a path that the user names may lead anywhere.
  bool is_own = false;
  std::uint8_t stream_version = links_and_times;
};

/// The `named` paths, with all that is in them. docs/jobs.md says what becomes of links. Throws if
/// one is missing or cannot be sent.
FileTree list_tree(const fs::path& root, const std::vector<std::string>& named, TreeRules rules);
/// As `list_tree`, for paths that may be globs. It leaves out those of `optional` that match
/// nothing.
FileTree list_matching(const fs::path& root, const std::vector<std::string>& required,
                       const std::vector<std::string>& optional, TreeRules rules);

}  // namespace gridq::live
