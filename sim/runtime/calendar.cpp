#include "sim/runtime/calendar.hpp"

#include <simgrid/engine.h>
#include <simgrid/kernel/Timer.hpp>

#include <algorithm>

namespace gridq::sim {

Time Calendar::now() { return Time{simgrid_get_clock()}; }

void Calendar::at(Time when, std::function<void()> action, const Lifetime* lifetime) {
  if (free_slots_.empty()) {
    free_slots_.push_back(slots_.size());
    slots_.emplace_back();
  }
  const std::size_t slot = free_slots_.back();
  free_slots_.pop_back();
  slots_[slot] = {std::move(action), lifetime, lifetime != nullptr ? lifetime->generation_ : 0};
  heap_.push_back({std::max(when, now()), ++sequence_, slot});
  std::push_heap(heap_.begin(), heap_.end());
  if (!running_) {
    arm(heap_.front().when);
  }
}

void Calendar::arm(Time when) {
  if (timer_ != nullptr) {
    if (timer_->get_date() <= when.seconds()) {
      return;
    }
    timer_->remove();
  }
  timer_ = simgrid::kernel::timer::Timer::set(when.seconds(), [this] { run_due(); });
}

void Calendar::run_due() {
  timer_ = nullptr;
  running_ = true;
  const Time due = now();
  while (!heap_.empty() && heap_.front().when <= due) {
    const std::size_t slot = heap_.front().slot;
    std::pop_heap(heap_.begin(), heap_.end());
    heap_.pop_back();
    const Action action = std::move(slots_[slot]);
    free_slots_.push_back(slot);
    if (action.lifetime == nullptr || action.lifetime->generation_ == action.generation) {
      action.run();
    }
  }
  running_ = false;
  if (heap_.empty()) {
    on_empty_();
  } else {
    arm(heap_.front().when);
  }
}

}  // namespace gridq::sim
