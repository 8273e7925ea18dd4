// Writes one attempt's stdout and stderr at the broker, on a disk thread. A mark beside long logs
// says how much of the stream they hold. The next broker goes on from there, so the resource need
// not keep that part.
#pragma once

#include <atomic>

#include "live/files/stream_format.hpp"
#include "messages/ids.hpp"

namespace gridq::live {

class TaskLogs {
 public:
  /// The files are `stem` with the endings `.out`, `.err` and `.mark`. Those that are there
  /// already are of the attempt with the number `earlier`, and get that before their ending.
  TaskLogs(std::string stem, Ticket ticket, std::uint32_t earlier);

  /// Before all else: takes up what the mark promises, if the logs bear it out.
  void resume();
  /// An earlier attempt may still be writing to them.
  void set_stale() { are_stale_ = true; }
  /// These two throw Unwritable. The first clears what is not of this attempt, or not marked.
  void trim();
  void write(RecordHeader::Kind kind, std::string_view bytes);
  void on_record(Bytes size);

  /// Any thread may ask these.
  bool are_stale() const { return are_stale_; }
  Bytes kept() const { return Bytes{kept_}; }

 private:
  struct Mark {
    Ticket ticket{};
    std::uint64_t stream = 0;
    /// Of stdout and stderr.
    std::array<std::uint64_t, 2> sizes{};
  };

  fs::path file(std::size_t channel) const { return stem_ + (channel == 0 ? ".out" : ".err"); }

  std::string stem_;
  std::uint32_t earlier_;
  Mark written_;
  std::atomic<bool> are_stale_;
  std::atomic<std::uint64_t> kept_ = 0;
};

}  // namespace gridq::live
