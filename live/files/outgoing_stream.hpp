// Gives a stream to an agent's loop from memory. The disk threads list its files and read ahead.
#pragma once

#include "live/files/log_spool.hpp"
#include "live/files/stream_source.hpp"

namespace gridq::live {

class OutgoingStream {
 public:
  /// Neither may destroy the stream.
  struct Events {
    std::function<void()> on_change;
    std::function<void(const DiskFailure&)> on_unreadable;
  };

  /// See LogSpool for `log_file`.
  OutgoingStream(const DiskQueue& queue, Events events, fs::path log_file = {});
  ~OutgoingStream();

  /// It comes before the files.
  LogSpool& log() { return log_; }
  /// `list` runs on the queue.
  void add_files(std::function<FileTree()> list, std::uint8_t stream_version,
                 PatientWork::Then then);
  /// The same, for a caller that wants to see the files on the queue.
  void add_files(std::function<StreamSource()> list, PatientWork::Then then);
  /// Before any of them is read.
  void leave_out(const std::vector<std::size_t>& entries) {
    files_ = std::make_shared<StreamSource>(files_->without(entries));
  }
  Bytes size() const { return log_.size() + files_->size(); }
  /// Why it waits for the disk, if it does.
  const std::string& trouble() const;

  /// These are those of a Spool.
  Bytes read_ahead(Bytes offset);
  Payload read(Bytes offset, Bytes size);
  void rewind();

 private:
  Bytes buffer_end() const { return start_ + Bytes{buffer_.size()}; }
  void fill();
  void load(std::function<std::string()> reader);

  DiskQueue queue_;
  Events events_;
  LogSpool log_;
  PatientWork listing_;
  PatientWork loading_;
  std::shared_ptr<const StreamSource> files_ = std::make_shared<StreamSource>();
  /// The stream from `start_` on, which has been sent up to `sent_`.
  std::string buffer_;
  Bytes start_;
  Bytes sent_;
};

}  // namespace gridq::live
