// Merges the agents' events with SimGrid's own.
//
// SimGrid says when it next has something to end, and until then the agents' events run without
// it: a step of the engine for each packet would take as long as all the rest.
#pragma once

#include <simgrid/forward.h>

#include <functional>
#include <vector>

#include "messages/quantity.hpp"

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
  explicit Calendar(simgrid::s4u::Engine& engine) : engine_(engine) {}

  Time now() const { return now_; }
  /// Events of one instant run in the order given.
  void at(Time when, std::function<void()> action, const Lifetime* lifetime = nullptr);

  /// Brings SimGrid up to now. Call it before changing anything in SimGrid.
  void touch_engine();

  /// Until no event is left and `engine_has_work` is false.
  void run(const std::function<bool()>& engine_has_work);
  /// Ends `run` after the present event.
  void stop() { stopped_ = true; }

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

  void advance_engine();
  Time next_engine_event();
  void run_first();

  simgrid::s4u::Engine& engine_;
  Time now_;
  bool touched_ = true;
  bool stopped_ = false;
  std::vector<Entry> heap_;
  std::vector<Action> slots_;
  std::vector<std::size_t> free_slots_;
  std::uint64_t sequence_ = 0;
};

}  // namespace gridq::sim
