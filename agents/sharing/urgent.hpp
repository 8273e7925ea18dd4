// `urgent`, `smart` and `q-lambda`. Cores go to the most pressing tasks, and nearly all of a link
// to one class. Jobs that cannot meet their deadlines give way. A learner chooses among variants of
// that rule.
#pragma once

#include <optional>

#include "agents/learning/learner.hpp"
#include "agents/sharing/sharing.hpp"

namespace gridq {

class UrgentSharing final : public Sharing {
 public:
  static constexpr double beta = 300;

  /// Without a learner it keeps to the first tactic.
  UrgentSharing(const SharingContext& context, std::optional<Learner> learner);

  Order order() const override { return Order::deadline; }
  void apportion(const Load& load, Shares& shares) override;
  bool demotes(Duration time_left, Duration service_left) const override;
  std::optional<Tactic> tactic() const override;
  void on_departure(Ticket ticket, Time deadline, const Load& load, Time now) override;
  void on_reward(Ticket ticket, bool met, bool present) override;
  void on_grade(Ticket ticket, double spent) override;
  void save(LearnedTable& table) const override;
  void load(const LearnedTable& table) override;

 private:
  /// Set under reservation.
  std::optional<Shares> reserves_;
  std::optional<Learner> learner_;
  Duration reward_delay_;
  std::size_t tactic_ = 0;
};

}  // namespace gridq
