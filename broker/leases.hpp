// Finds out which resources have stopped answering.
#pragma once

#include "agents/net/node.hpp"
#include "agents/net/rounds.hpp"
#include "broker/roster.hpp"

namespace gridq {

class Leases {
 public:
  /// With `probe_busy`, resources with attempts are asked several times a lease. Without it they
  /// are asked only when the path changes, which is enough where every failure shows as one.
  Leases(Node& node, Clock& clock, Roster& roster, bool probe_busy,
         std::function<void(Member&)> on_lapse);

  /// Before any Renew. It lies above every round of this broker's earlier lives.
  std::uint64_t first_round() const { return round_before_first(node_.settings().incarnation); }
  /// The number of the latest Renew to the resource.
  std::uint64_t round(const Member& member) { return lease_of(member).round; }

  /// The resource has attempts.
  void watch(const Member& member);
  /// The path to the resource is a new one, or it has restarted.
  void on_rerouted(Member& member);
  /// Returns whether the round asked for a repair of the transfers.
  bool on_answer(Member& member, std::uint64_t round);

 private:
  struct Lease {
    std::uint64_t round = 0;
    std::uint64_t answered = 0;
    /// The round since which a repair is owed.
    std::optional<std::uint64_t> rerouted;
    /// Counting checks, not time, means that a broker that was itself stopped blames nobody.
    unsigned missed_checks = 0;
  };

  Lease& lease_of(const Member& member);
  bool needs_checks(const Member& member) const;
  void renew(const Member& member);
  void check_all();

  Node& node_;
  Roster& roster_;
  bool probe_busy_;
  std::function<void(Member&)> on_lapse_;
  std::vector<Lease> leases_;
  Alarm check_;
};

}  // namespace gridq
