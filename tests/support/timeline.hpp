// The time of a fake grid: it passes only when a test asks.
#pragma once

#include <algorithm>
#include <functional>
#include <map>

#include "messages/quantity.hpp"

namespace gridq::testing {

constexpr Duration operator""_s(unsigned long long seconds) {
  return Duration{static_cast<double>(seconds)};
}
constexpr Duration operator""_ms(unsigned long long milliseconds) {
  return Duration{static_cast<double>(milliseconds) / 1000};
}

class Timeline {
 public:
  Time now() const { return now_; }
  /// Events of one instant run in the order given.
  void at(Time when, std::function<void()> action) {
    events_.emplace(std::max(when, now_), std::move(action));
  }

  void run_for(Duration span) {
    const Time end = now_ + span;
    while (!events_.empty() && events_.begin()->first <= end) {
      const auto event = events_.extract(events_.begin());
      now_ = event.key();
      event.mapped()();
    }
    now_ = end;
  }

  bool quiet() const { return events_.empty(); }

 private:
  Time now_;
  std::multimap<Time, std::function<void()>> events_;
};

}  // namespace gridq::testing
