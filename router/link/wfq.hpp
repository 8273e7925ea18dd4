// Weighted fair queueing: packets leave in the order in which a fluid server (GPS) would finish
// them. See Parekh and Gallager, "A generalized processor sharing approach to flow control".
#pragma once

#include "router/link/discipline.hpp"

namespace gridq {

class Wfq final : public Discipline {
 public:
  explicit Wfq(std::size_t lanes) : lanes_(lanes) {}

  void set_shares(const Shares& shares) override;
  double admit(std::size_t lane, Bytes size, Time now, Bandwidth rate) override;
  void withdraw(std::size_t lane, Bytes size) override;
  Turn take_turn(std::span<const Head> heads, Time now, Bandwidth rate) override;

 private:
  /// Finish times are virtual. A packet gets its own only at the head of its lane, because the
  /// weights and the order within a lane can change while it waits.
  struct Lane {
    double weight = 1;
    double sent_finish = 0;
    double admitted_finish = 0;
  };

  void run_fluid_server(double bytes, Time now);

  std::vector<Lane> lanes_;
  double virtual_time_ = 0;
  /// Bytes that the link has taken and the fluid server has yet to serve. Tying the two together
  /// keeps the order right on a real link, whose rate is only an estimate.
  double in_service_ = 0;
  Time updated_;
};

}  // namespace gridq
