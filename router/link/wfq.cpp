#include "router/link/wfq.hpp"

#include <algorithm>
#include <limits>

namespace gridq {

void Wfq::set_shares(const Shares& shares) {
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    Lane& lane = lanes_[i];
    if (lane.weight != shares[i]) {
      // The bytes by which a lane is ahead or behind stay; the virtual time they stand for changes.
      const double scale = lane.weight / shares[i];
      lane.sent_finish = virtual_time_ + (lane.sent_finish - virtual_time_) * scale;
      lane.admitted_finish = virtual_time_ + (lane.admitted_finish - virtual_time_) * scale;
      lane.weight = shares[i];
    }
  }
}

double Wfq::admit(std::size_t lane, Bytes size, Time now, Bandwidth rate) {
  if (now > updated_) {
    run_fluid_server(std::min(in_service_, rate.value() * (now - updated_).value()), now);
  }
  Lane& joined = lanes_[lane];
  joined.admitted_finish =
      std::max(joined.admitted_finish, virtual_time_) + size.real() / joined.weight;
  return virtual_time_;
}

void Wfq::withdraw(std::size_t lane, Bytes size) {
  Lane& left = lanes_[lane];
  left.admitted_finish =
      std::max(left.sent_finish, left.admitted_finish - size.real() / left.weight);
}

Turn Wfq::take_turn(std::span<const Head> heads, Time now, Bandwidth /*rate*/) {
  run_fluid_server(in_service_, now);
  const auto finish_of = [&](const Head& head) {
    const Lane& lane = lanes_[head.lane];
    return std::max(lane.sent_finish, head.stamp) + head.size.real() / lane.weight;
  };
  const auto first = std::ranges::min_element(heads, {}, finish_of);
  Lane& lane = lanes_[first->lane];
  lane.sent_finish = finish_of(*first);
  lane.admitted_finish = std::max(lane.admitted_finish, lane.sent_finish);
  in_service_ = first->size.real();
  return {.head = static_cast<std::size_t>(first - heads.begin())};
}

void Wfq::run_fluid_server(double bytes, Time now) {
  in_service_ -= bytes;
  updated_ = now;
  while (bytes > 0) {
    double busy_weight = 0;
    double next_drained = std::numeric_limits<double>::infinity();
    for (const Lane& lane : lanes_) {
      if (lane.admitted_finish > virtual_time_) {
        busy_weight += lane.weight;
        next_drained = std::min(next_drained, lane.admitted_finish);
      }
    }
    if (busy_weight == 0) {
      return;
    }
    const double until_drained = (next_drained - virtual_time_) * busy_weight;
    virtual_time_ = bytes < until_drained ? virtual_time_ + bytes / busy_weight : next_drained;
    bytes -= until_drained;
  }
}

}  // namespace gridq
