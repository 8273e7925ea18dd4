// Keeps a resource from starting more tasks than it has file descriptors for.
#pragma once

#include <string>

#include "agents/alarm.hpp"

namespace gridq::live {

class DescriptorBudget {
 public:
  struct Events {
    /// It is worth asking again.
    std::function<void()> on_room;
    /// The `shortage` has come or gone.
    std::function<void()> on_change;
  };

  DescriptorBudget(Clock& clock, Events events) : clock_(clock), events_(std::move(events)) {}

  /// For one more task.
  bool has_room();
  void on_start() { ++running_; }
  void on_exit();
  /// Empty unless a task has lately had to wait.
  const std::string& shortage() const { return shortage_; }

 private:
  void review();

  Clock& clock_;
  Events events_;
  std::size_t running_ = 0;
  /// A no holds until a task ends, or until the next review.
  bool is_full_ = false;
  /// Since the last review.
  bool has_refused_ = false;
  std::string shortage_;
  Alarm review_{clock_, [this] { review(); }};
};

}  // namespace gridq::live
