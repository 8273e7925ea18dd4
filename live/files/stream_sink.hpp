// The receiving end of a file stream. It writes through no link, so no path leads out of its root.
#pragma once

#include <functional>
#include <vector>

#include "live/files/paths.hpp"
#include "live/files/stream_format.hpp"

namespace gridq::live {

class StreamSink {
 public:
  using LogWriter = std::function<void(RecordHeader::Kind, std::string_view)>;
  struct Logs {
    /// If it throws, it is given the same bytes again.
    LogWriter write;
    /// Gets the size of each record of stdout or stderr that has come whole.
    std::function<void(Bytes)> on_record;
  };
  struct Item {
    RecordHeader::Kind kind{};
    /// Relative to the root.
    std::string path;
    std::optional<FileTime> modified;
  };

  /// For more, one sync of their whole file system is quicker.
  static constexpr std::size_t most_synced_singly = 32;

  /// `root` is made anew when the first file comes.
  explicit StreamSink(fs::path root, Logs logs = {})
      : root_(std::move(root)), logs_(std::move(logs)) {}

  const fs::path& root() const { return root_; }
  /// Before the first byte: the sender has the same view of the files, and may just name one.
  void accept_local_files() { accepts_local_ = true; }
  /// Takes from `bytes` what it has written, so it can be called again after it has thrown. It
  /// throws if the stream is malformed or a file cannot be written.
  void consume(std::string_view& bytes);
  void append(std::string_view bytes) { consume(bytes); }
  /// The stream is at its end. Throws if that cuts a record short.
  void finish() const;
  /// Makes the files durable. Throws SpoiledFiles if the disk has lost some.
  void sync() const;

  /// So far, each folder before what it holds.
  const std::vector<Item>& items() const { return items_; }

 private:
  std::size_t head_size() const;
  bool read_head(std::string_view& bytes);
  void begin_record();
  void begin_item(std::string_view label);
  fs::path clear_place(const std::string& name, bool is_folder);
  void copy_local(std::string_view label);
  void make_folders(const fs::path& folder);
  void write_data(std::string_view data);
  void end_record();

  fs::path root_;
  Logs logs_;
  bool accepts_local_ = false;
  /// The present record's header and label.
  std::string head_;
  RecordHeader header_;
  /// Of its data, once it has begun.
  std::optional<Bytes> written_;
  File file_;
  std::optional<FileTime> next_time_;
  /// It exists, and no part of it is a link.
  fs::path last_folder_;
  Bytes since_room_was_seen_;
  std::vector<Item> items_;
};

}  // namespace gridq::live
