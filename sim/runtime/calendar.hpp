// The agents' future events. SimGrid owns the time; one SimGrid timer stands for the earliest
// event, because timers of equal date would fire in no fixed order.
#pragma once

#include <functional>
#include <vector>

#include "messages/quantity.hpp"

namespace simgrid::kernel::timer {
class Timer;
}

namespace gridq::sim {

/// Ending it voids the events that were set under it.
class Lifetime {
 public:
  void end() { ++generation_; }

 private:
  friend class Calendar;
  std::uint64_t generation_ = 0;
};

class Calendar {
 public:
  /// `on_empty` runs whenever no event is left.
  explicit Calendar(std::function<void()> on_empty) : on_empty_(std::move(on_empty)) {}

  static Time now();
  void at(Time when, std::function<void()> action, const Lifetime* lifetime = nullptr);

 private:
  struct Action {
    std::function<void()> run;
    const Lifetime* lifetime = nullptr;
    std::uint64_t generation = 0;
  };

  /// The heap holds these, which are cheap to move, and the actions stay in their slots.
  struct Entry {
    Time when;
    std::uint64_t sequence = 0;
    std::size_t slot = 0;

    bool operator<(const Entry& other) const {
      return when != other.when ? when > other.when : sequence > other.sequence;
    }
  };

  void run_due();
  void arm(Time when);

  std::function<void()> on_empty_;
  std::vector<Entry> heap_;
  std::vector<Action> slots_;
  std::vector<std::size_t> free_slots_;
  std::uint64_t sequence_ = 0;
  bool running_ = false;
  simgrid::kernel::timer::Timer* timer_ = nullptr;
};

}  // namespace gridq::sim
