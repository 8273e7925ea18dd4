// Rate-controlled static priority: a regulator holds each class to its reserved rate, and the
// packets it lets through leave by priority. See Zhang and Ferrari, "Rate-controlled
// static-priority queueing".
#pragma once

#include "router/link/discipline.hpp"

namespace gridq {

class Rcsp final : public Discipline {
 public:
  /// The shorter a class's deadline, the higher its priority.
  explicit Rcsp(const Classes& classes);

  void set_shares(const Shares& shares) override;
  double admit(std::size_t lane, Bytes size, Time now, Bandwidth rate) override;
  void withdraw(std::size_t /*lane*/, Bytes /*size*/) override {}
  Turn take_turn(std::span<const Head> heads, Time now, Bandwidth rate) override;

 private:
  struct Lane {
    Duration deadline = forever;
    double share = 0;
    /// When the regulator lets the next packet through.
    Time next_eligible;
  };

  Time eligible_at(const Head& head) const;

  std::vector<Lane> lanes_;
};

}  // namespace gridq
