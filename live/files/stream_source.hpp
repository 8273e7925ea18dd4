// A tree as a file stream. It can be read at any offset, and files are read where they lie, so
// nothing is copied and little is held in memory.
#pragma once

#include "live/files/tree.hpp"

namespace gridq::live {

class StreamSource {
 public:
  StreamSource() = default;
  StreamSource(FileTree tree, std::uint8_t stream_version);

  Bytes size() const { return ends_.empty() ? Bytes{} : ends_.back(); }
  /// Throws SpoiledFiles if a file is no longer the version that was listed. So a stream that has
  /// been read to its end has all files as they were at one moment.
  std::string read(Bytes offset, Bytes size) const;

 private:
  /// All of its records but a file's data.
  std::string head_of(const TreeEntry& entry) const;

  FileTree tree_;
  bool has_times_ = false;
  /// Where each entry's records end.
  std::vector<Bytes> ends_;
};

}  // namespace gridq::live
