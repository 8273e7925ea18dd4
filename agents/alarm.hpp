// A timer that rings once, at the earliest time asked for since it last rang.
#pragma once

#include <functional>
#include <utility>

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
      clock_.at(when, [this, when] { ring(when); });
    }
  }

  /// After the events in hand, so that they share one pass.
  void ring_soon() { ring_by(clock_.now()); }

 private:
  void ring(Time when) {
    if (when == due_) {
      due_ = never;
      action_();
    }
  }

  Clock& clock_;
  std::function<void()> action_;
  Time due_ = never;
};

}  // namespace gridq
