// The sending end of a file stream. It can be read at any offset, and files are read where they
// lie, so nothing is copied and little is held in memory.
#pragma once

#include <vector>

#include "live/files/stream_format.hpp"

namespace gridq::live {

class StreamSource {
 public:
  /// Stdout and stderr go to `spool` once they outgrow memory.
  explicit StreamSource(fs::path spool = {}) : spool_path_(std::move(spool)) {}
  ~StreamSource();
  StreamSource(const StreamSource&) = delete;
  StreamSource& operator=(const StreamSource&) = delete;

  /// All of these come before any file.
  void add_log(RecordHeader::Kind kind, std::string_view bytes);
  /// In place of `add_log`: another process writes the records to `file`, and has come this far.
  void set_log(const fs::path& file, Bytes size);

  enum class Links : std::uint8_t { anywhere, inside_root };
  /// A file, or a folder with all that is in it. Throws if it is missing or cannot be sent.
  void add_path(const fs::path& root, const std::string& relative, Links links);

  Bytes size() const { return size_; }
  /// Throws if a file has changed size since it was added.
  std::string read(Bytes offset, Bytes size);

 private:
  struct Piece {
    Bytes end;
    /// Its bytes, or else the file that has them.
    std::string bytes;
    fs::path file;
  };

  void add_entry(const fs::path& root, const fs::path& relative, Links links, unsigned depth);
  void add_piece(Bytes size, std::string bytes, fs::path file);
  std::string read_file(std::size_t piece, Bytes offset, Bytes size);

  fs::path spool_path_;
  File spool_;
  std::vector<Piece> pieces_;
  Bytes size_;
  File open_file_;
  std::size_t open_piece_ = 0;
};

}  // namespace gridq::live
