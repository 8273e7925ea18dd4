// `smart` and `q-lambda` with `prior = false`: the allocation levels of Tham and Poduval, "Adaptive
// Self-Optimizing Resource Management for the Grid". The classes share evenly, or one gets nearly
// all. Nothing says which is better, or that deadlines matter, but the rewards.
#pragma once

#include "agents/learning/plain_table.hpp"
#include "agents/sharing/sharing.hpp"

namespace gridq {

class SharingFromZero final : public Sharing {
 public:
  SharingFromZero(const SharingContext& context, Learner learner);

  Order order() const override { return Order::arrival; }
  void apportion(const Load& load, Shares& shares) override;
  void on_departure(Ticket ticket, Time deadline, const Load& load, Time now) override;
  void on_reward(Ticket ticket, bool met, bool present) override;
  void on_grade(Ticket ticket, double spent) override { table_.learner().pay(ticket, spent); }
  void save(LearnedTable& table) const override { table_.save(table); }
  void load(const LearnedTable& table) override { table_.load(table); }

 private:
  enum class Move : std::uint8_t { any, even, favour };

  void observe(const Load& load);
  void charge_for_holding(const Load& load);
  Duration allowance_of(std::size_t job_class, const Load& load) const;
  Feature feature_for(std::size_t job_class, Move move);
  void decide(Time now);

  std::vector<JobClass> classes_;
  bool reserving_;
  Shares configured_;
  /// The classes that can be favoured.
  std::vector<std::size_t> contenders_;
  PlainTable table_;
  Duration reward_delay_;

  /// The jobs of each class per server.
  std::vector<std::size_t> state_;
  Shares shares_;
  /// Whether a decision is in force.
  bool decided_ = false;
  /// What the jobs that are present cost per second, and since when.
  double holding_cost_ = 0;
  Time observed_;
};

}  // namespace gridq
