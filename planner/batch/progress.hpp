// How far a batch has come. Whoever runs the tasks, for real or in a rehearsal, keeps it up to
// date.
#pragma once

#include <cstdint>

#include "planner/batch/batch.hpp"

namespace gridq::batch {

class Progress {
 public:
  explicit Progress(const Batch& batch);

  /// Returns the booking, with its expected end.
  Booking start(TaskIndex task, SlotIndex slot, Duration now);
  void finish(SlotIndex slot);
  /// The slot's task has failed, so the rest of its chain never runs.
  void fail(SlotIndex slot);
  /// The slot's task has to be started again.
  void take_back(SlotIndex slot);
  void set_usable(SlotIndex slot, bool usable);

  const Batch& batch() const { return batch_; }
  bool is_over() const { return open_ == 0; }
  bool is_waiting(TaskIndex task) const { return states_[task] == State::waiting; }
  bool is_ready(TaskIndex task) const;
  bool is_usable(SlotIndex slot) const { return usable_[slot]; }
  bool is_free(SlotIndex slot) const { return usable_[slot] && !running_[slot]; }
  const std::optional<Booking>& running_on(SlotIndex slot) const { return running_[slot]; }
  /// Counts the events that make a plan impossible to follow, or that give it more slots.
  std::size_t upsets() const { return upsets_; }

  /// It leaves out the tasks that no usable slot can run, and their followers.
  Outlook outlook(Duration now) const;

 private:
  enum class State : std::uint8_t { waiting, running, done, dropped };

  TaskIndex vacate(SlotIndex slot, State next);

  const Batch& batch_;
  std::vector<State> states_;
  std::vector<std::optional<Booking>> running_;
  std::vector<bool> usable_;
  std::size_t open_;
  std::size_t upsets_ = 0;
};

}  // namespace gridq::batch
