#include "sim/runtime/calendar.hpp"

#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/s4u/Engine.hpp>

#include <algorithm>
#include <utility>

namespace gridq::sim {

using simgrid::s4u::Engine;

void Calendar::at(Time when, std::function<void()> action, const Lifetime* lifetime) {
  if (free_slots_.empty()) {
    free_slots_.push_back(slots_.size());
    slots_.emplace_back();
  }
  const std::size_t slot = free_slots_.back();
  free_slots_.pop_back();
  slots_[slot] = {std::move(action), lifetime, lifetime != nullptr ? lifetime->generation_ : 0};
  heap_.push_back({std::max(when, now_), ++sequence_, slot});
  std::push_heap(heap_.begin(), heap_.end());
}

void Calendar::advance_engine() {
  const double clock = Engine::get_clock();
  double goal = std::max(now_.seconds(), clock);
  // SimGrid adds the difference to its clock, and aborts if rounding carries it past the goal.
  while (clock + (goal - clock) > goal) {
    goal = clock + (goal - clock);
  }
  engine_.run_until(goal);
}

void Calendar::touch_engine() {
  if (!std::exchange(touched_, true)) {
    advance_engine();
  }
}

void Calendar::run(const std::function<bool()>& engine_has_work) {
  Time horizon;
  while (!stopped_) {
    if (std::exchange(touched_, false)) {
      horizon = next_engine_event();
    }
    if (!heap_.empty() && heap_.front().when <= horizon) {
      run_first();
    } else if (horizon < never && (!heap_.empty() || engine_has_work())) {
      now_ = horizon;
      touched_ = true;
    } else {
      return;
    }
  }
}

Time Calendar::next_engine_event() {
  // This ends what is due, and lets the actors that were woken start their executions.
  advance_engine();
  Time next = never;
  for (simgrid::kernel::resource::Model* model : engine_.get_all_models()) {
    if (const double wait = model->next_occurring_event(Engine::get_clock()); wait >= 0) {
      next = std::min(next, Time{Engine::get_clock() + wait});
    }
  }
  // SimGrid ends an activity only if its clock comes within a nanosecond of the date, and a long
  // step can be rounded further than that. A step that at most doubles the clock is exact.
  const Time furthest{std::max(2 * Engine::get_clock(), 1e6)};
  return std::max(next < never ? std::min(next, furthest) : never, now_);
}

void Calendar::run_first() {
  const std::size_t slot = heap_.front().slot;
  now_ = heap_.front().when;
  std::pop_heap(heap_.begin(), heap_.end());
  heap_.pop_back();
  const Action action = std::move(slots_[slot]);
  free_slots_.push_back(slot);
  if (action.lifetime == nullptr || action.lifetime->generation_ == action.generation) {
    action.run();
  }
}

}  // namespace gridq::sim
