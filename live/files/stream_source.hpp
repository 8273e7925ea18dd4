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
  const FileTree& tree() const { return tree_; }
  /// What the entry at this position of the tree adds to the size.
  Bytes size_of(std::size_t entry) const {
    return ends_[entry] - (entry > 0 ? ends_[entry - 1] : Bytes{});
  }
  /// The positions ascend.
  StreamSource without(const std::vector<std::size_t>& entries) const;
  /// Throws SpoiledFiles if a file is no longer the version that was listed. So a stream that has
  /// been read to its end has all files as they were at one moment.
  std::string read(Bytes offset, Bytes size) const;

 private:
  bool is_local(const TreeEntry& entry) const;
  Bytes data_size_of(const TreeEntry& entry) const;
  /// All of its records but a file's data.
  std::string head_of(const TreeEntry& entry) const;

  FileTree tree_;
  std::uint8_t version_ = plain_files;
  /// Where each entry's records end.
  std::vector<Bytes> ends_;
};

}  // namespace gridq::live
