// A task's stdout and stderr on its resource, as the start of a file stream, until the broker has
// them for good. The newest part is in memory, and the rest in a file.
#pragma once

#include "live/files/patient_work.hpp"
#include "live/files/stream_format.hpp"

namespace gridq::live {

class LogSpool {
 public:
  /// The file is made only if it is needed.
  LogSpool(const DiskQueue& queue, fs::path file, const std::function<void()>& on_change)
      : queue_(queue), file_(std::move(file)), on_change_(on_change), work_(queue, on_change) {}
  ~LogSpool();

  void add(RecordHeader::Kind kind, std::string_view bytes);
  /// In place of `add`: another process writes the records to `file`, and has come this far.
  void follow(fs::path file, Bytes size);
  /// Gives back the room that the first `size` bytes take.
  void forget(Bytes size);

  /// All that is not in the file, for an agent that takes over.
  struct Rest {
    Bytes forgotten;
    Bytes start;
    std::string bytes;
  };
  Rest rest() const { return {forgotten_, tail_start_, tail_}; }
  void take_over(Rest rest);

  Bytes size() const { return tail_start_ + Bytes{tail_.size()}; }
  /// The task should be kept from writing more.
  bool is_full() const;
  const std::string& trouble() const { return work_.trouble(); }

  /// Empty unless the bytes at `offset` are in memory.
  std::string_view in_memory(Bytes offset) const;
  /// What reads some of those that are not, on the queue.
  std::function<std::string()> reader(Bytes offset, Bytes most) const;

 private:
  void spill();
  void drop_tail_before(Bytes offset);

  DiskQueue queue_;
  fs::path file_;
  std::function<void()> on_change_;
  PatientWork work_;
  bool has_own_file_ = false;
  bool follows_ = false;
  Bytes forgotten_;
  Bytes tail_start_;
  std::string tail_;
};

}  // namespace gridq::live
