// A timer that rings once, at the earliest time asked for since it last rang.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "agents/ports.hpp"

namespace gridq {

/// It cannot be cancelled: the action looks at what is due, and asks again for what is not yet.
/// It must live as long as its agent.
class Alarm {
 public:
  Alarm(Clock& clock, std::function<void()> action) : clock_(clock), action_(std::move(action)) {}
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;

  void ring_by(Time when) {
    if (when < due_) {
      due_ = when;
      set_timer();
    }
  }

  /// After the events in hand, so that they share one pass.
  void ring_soon() { ring_by(clock_.now()); }

 private:
  /// A timer that an earlier one overtook is still to come, and serves again. A new one after each
  /// ring would pile up on the clock.
  void set_timer() {
    if (timers_.empty() || due_ < timers_.back()) {
      timers_.push_back(due_);
      clock_.at(due_, [this, when = due_] { ring(when); });
    }
  }

  void ring(Time when) {
    std::erase(timers_, when);
    if (when == due_) {
      due_ = never;
      action_();
    } else if (due_ < never) {
      set_timer();
    }
  }

  Clock& clock_;
  std::function<void()> action_;
  Time due_ = never;
  /// The latest first.
  std::vector<Time> timers_;
};

}  // namespace gridq
