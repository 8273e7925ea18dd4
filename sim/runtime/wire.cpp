#include "sim/runtime/wire.hpp"

#include <simgrid/s4u/Link.hpp>

namespace gridq::sim {

bool Wire::ready() {
  if (sender_waits_) {
    return false;
  }
  if (calendar_.now() >= free_at_) {
    return true;
  }
  sender_waits_ = true;
  const auto wake_sender = [this] {
    sender_waits_ = false;
    ends_.on_ready();
  };
  calendar_.at(free_at_, wake_sender, &lifetime_);
  return false;
}

void Wire::send(Frame frame) {
  free_at_ = calendar_.now() + frame.size() / rate();
  last_arrival_ = std::max(last_arrival_, free_at_ + Duration{link_.get_latency()} + delay_);
  on_the_way_.push_back(std::move(frame));
  const auto deliver = [this] {
    Frame arrived = std::move(on_the_way_.front());
    on_the_way_.pop_front();
    ends_.on_frame(std::move(arrived));
  };
  calendar_.at(last_arrival_, deliver, &lifetime_);
}

Bandwidth Wire::rate() const { return Bandwidth{link_.get_bandwidth()}; }

void Wire::cut() {
  lifetime_.end();
  on_the_way_.clear();
  sender_waits_ = false;
  free_at_ = last_arrival_ = Time{};
}

}  // namespace gridq::sim
