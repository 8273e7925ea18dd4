// The receiving end of a file stream. It makes no links, so no path can lead out of its folder.
#pragma once

#include <functional>
#include <vector>

#include "live/files/stream_format.hpp"

namespace gridq::live {

class StreamSink {
 public:
  using LogWriter = std::function<void(RecordHeader::Kind, std::string_view)>;

  /// `root` is made when the first file comes.
  explicit StreamSink(fs::path root, LogWriter write_log = {})
      : root_(std::move(root)), write_log_(std::move(write_log)) {}

  /// Throws if the stream is malformed or a file cannot be written.
  void append(std::string_view bytes);
  /// Whether it stands between two records.
  bool whole() const { return head_.empty(); }

  /// The files and folders so far, relative to the root, each folder before what it holds.
  const std::vector<fs::path>& paths() const { return paths_; }
  /// Makes each file durable, and renames it to the same path beneath `destination`.
  void move_to(const fs::path& destination) const;
  /// Removes the root and what is left in it.
  void discard() const;

 private:
  std::size_t head_size() const;
  void begin_record();

  fs::path root_;
  LogWriter write_log_;
  /// The present record's header and path.
  std::string head_;
  RecordHeader header_;
  std::uint64_t data_left_ = 0;
  File file_;
  std::vector<fs::path> paths_;
};

}  // namespace gridq::live
