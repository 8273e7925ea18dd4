// The threads that wait for disks, so that an agent's loop does not.
#pragma once

#include <exception>

#include "live/system/loop.hpp"

namespace gridq::live {

class DiskThreads {
 public:
  explicit DiskThreads(Loop& loop);
  /// Waits for all the work, and drops what was to follow it.
  ~DiskThreads();

  Loop& loop() const { return loop_; }
  /// Until no work is left.
  void wait() const;
  /// Runs what follows the work that is done. The loop does this by itself.
  void follow_up() const;

 private:
  friend class DiskQueue;
  struct Line;
  struct State;

  Loop& loop_;
  std::unique_ptr<State> state_;
};

/// Its work is done in order, one piece at a time. Copies are the same queue.
class DiskQueue {
 public:
  using Work = std::function<void()>;
  /// Gets what the work threw, if anything.
  using Then = std::function<void(const std::exception_ptr&)>;

  explicit DiskQueue(DiskThreads& threads);

  Loop& loop() const { return threads_->loop(); }
  /// `work` runs and is destroyed on another thread, even if the queue is gone by then, so it must
  /// own what it touches. `then` follows on the loop.
  void run(Work work, Then then = {}) const;
  /// Whether it has never been given work.
  bool unused() const;

 private:
  DiskThreads* threads_;
  std::shared_ptr<DiskThreads::Line> line_;
};

}  // namespace gridq::live
