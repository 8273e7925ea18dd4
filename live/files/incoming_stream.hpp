// Takes a stream on an agent's loop, and has it written on the disk threads.
#pragma once

#include "live/files/patient_work.hpp"

namespace gridq::live {

class IncomingStream {
 public:
  /// As `StreamSink::consume`.
  using Writer = std::function<void(std::string_view&)>;
  /// Neither may destroy the stream.
  struct Events {
    std::function<void()> on_change;
    /// While the disk took nothing, all that came from this offset on was dropped. That keeps the
    /// link free for other jobs.
    std::function<void(Bytes)> on_room;
  };

  IncomingStream(const DiskQueue& queue, Writer write, Events events)
      : write_(std::move(write)), events_(std::move(events)), work_(queue, events_.on_change) {}

  /// Before all else: this much came in an earlier life.
  void skip(Bytes size) { taken_ = size; }
  void append(std::string_view bytes);
  /// All has come. `last_step` follows the writing, once. Returns whether all is done or has
  /// failed.
  bool finish(DiskQueue::Work last_step);

  bool is_empty() const { return taken_ == Bytes{}; }
  bool is_behind() const;
  const std::string& trouble() const { return work_.trouble(); }
  const std::optional<DiskFailure>& failure() const { return failure_; }

 private:
  void advance();
  void on_done(const std::optional<DiskFailure>& failure);

  Writer write_;
  Events events_;
  PatientWork work_;
  std::string unwritten_;
  Bytes taken_;
  bool has_dropped_ = false;
  DiskQueue::Work last_step_;
  bool is_finishing_ = false;
  std::optional<DiskFailure> failure_;
};

}  // namespace gridq::live
