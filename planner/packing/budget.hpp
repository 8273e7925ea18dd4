// How much searching is left. Work is counted, not timed, so that a seed gives one result.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>

namespace gridq::packing {

class Budget {
 public:
  /// A unit of work is about one comparison of two replicas in one dimension.
  Budget(std::uint64_t work, std::function<bool()> time_is_up)
      : work_(work), time_is_up_(std::move(time_is_up)) {}

  void spend(std::uint64_t work) {
    constexpr std::uint64_t work_between_polls = 200'000;
    spent_ += work;
    if (spent_ >= next_poll_) {
      next_poll_ = spent_ + work_between_polls;
      poll();
    }
  }

  /// Asks now whether the time is up.
  bool poll() {
    timed_out_ = timed_out_ || (time_is_up_ && time_is_up_());
    return timed_out_;
  }

  std::uint64_t spent() const { return spent_; }
  bool timed_out() const { return timed_out_; }
  bool exhausted() const { return timed_out_ || spent_ >= work_; }

 private:
  std::uint64_t work_;
  std::function<bool()> time_is_up_;
  std::uint64_t spent_ = 0;
  std::uint64_t next_poll_ = 0;
  bool timed_out_ = false;
};

}  // namespace gridq::packing
