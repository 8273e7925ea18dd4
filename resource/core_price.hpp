// What a second of one of a resource's cores costs the tasks that come after.
//
// A task that had to wait for another to end would have gained from every second that the other
// ended sooner. Its bid says how much. The price is the mean of that over all the cores that come
// free, which is SMART's average reward. docs/learning.md has the rule.
#pragma once

#include "agents/learning/learned.hpp"
#include "messages/agent.hpp"

namespace gridq {

class CorePrice {
 public:
  explicit CorePrice(bool frozen) : frozen_(frozen) {}

  /// A task gets cores, which it has wanted since `ready`.
  void on_run(const Bid& bid, Time ready);
  void on_exit(double cores, Time now);

  /// In slowdown per core-second.
  double value() const;

  void save(LearnedTable& table) const;
  void load(const LearnedTable& table);

 private:
  bool frozen_;
  /// Two sums that fade: the weights of the tasks that had waited, and the cores that came free.
  double weights_ = 0;
  double cores_ = 0;
  Time last_exit_ = Time{} - forever;
};

}  // namespace gridq
