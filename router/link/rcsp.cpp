#include "router/link/rcsp.hpp"

#include <algorithm>
#include <tuple>

namespace gridq {

Rcsp::Rcsp(const Classes& classes) {
  for (const JobClass& job_class : classes) {
    lanes_.push_back({.deadline = job_class.deadline});
  }
  lanes_.emplace_back();
}

void Rcsp::set_shares(const Shares& shares) {
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    lanes_[i].share = shares[i];
  }
}

double Rcsp::admit(std::size_t /*lane*/, Bytes /*size*/, Time now, Bandwidth /*rate*/) {
  return now.seconds();
}

Time Rcsp::eligible_at(const Head& head) const {
  const Lane& lane = lanes_[head.lane];
  return lane.share > 0 ? std::max(Time{head.stamp}, lane.next_eligible) : Time{head.stamp};
}

Turn Rcsp::take_turn(std::span<const Head> heads, Time now, Bandwidth rate) {
  // Lanes without a reserve come last, and so use only the time that the others leave.
  const auto priority = [&](const Head& head) {
    const Lane& lane = lanes_[head.lane];
    return std::tuple{lane.share == 0, lane.deadline, eligible_at(head)};
  };
  Turn turn;
  for (std::size_t i = 0; i < heads.size(); ++i) {
    if (const Time eligible = eligible_at(heads[i]); eligible > now) {
      turn.retry = std::min(turn.retry, eligible);
    } else if (!turn.head || priority(heads[i]) < priority(heads[*turn.head])) {
      turn.head = i;
    }
  }
  if (turn.head) {
    const Head& head = heads[*turn.head];
    Lane& lane = lanes_[head.lane];
    if (lane.share > 0) {
      lane.next_eligible = eligible_at(head) + head.size / (rate * lane.share);
    }
  }
  return turn;
}

}  // namespace gridq
