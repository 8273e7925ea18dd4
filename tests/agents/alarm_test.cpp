#include "agents/alarm.hpp"

#include <gtest/gtest.h>

#include <map>

namespace gridq::testing {
namespace {

class ListedClock final : public Clock {
 public:
  std::multimap<Time, std::function<void()>> timers;

  Time now() const override { return now_; }
  void at(Time when, std::function<void()> action) override {
    timers.emplace(when, std::move(action));
  }

  void run_first() {
    const auto first = timers.extract(timers.begin());
    now_ = first.key();
    first.mapped()();
  }

 private:
  Time now_;
};

TEST(Alarm, AskingAgainAfterEachEarlyRingPilesUpNoTimersAndStillRingsOnTime) {
  ListedClock clock;
  std::vector<Time> rings;
  Alarm alarm{clock, [&] { rings.push_back(clock.now()); }};
  for (int second = 1; second <= 100; ++second) {
    alarm.ring_by(Time{1000.0 + second});
    alarm.ring_by(Time{1.0 * second});
    clock.run_first();
  }
  EXPECT_EQ(clock.timers.size(), 1U);
  alarm.ring_by(Time{2000});
  while (!clock.timers.empty()) {
    clock.run_first();
  }
  ASSERT_EQ(rings.size(), 101U);
  EXPECT_EQ(rings[99], Time{100});
  EXPECT_EQ(rings[100], Time{2000});
}

}  // namespace
}  // namespace gridq::testing
