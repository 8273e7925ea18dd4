// Finds out which resources have stopped answering.
#pragma once

#include "broker/roster.hpp"
#include "router/linked_agent.hpp"
#include "router/rounds.hpp"

namespace gridq {

class Leases {
 public:
  /// With `probe_busy`, resources with attempts are asked several times a lease. Without it they
  /// are asked only when the path changes, which is enough where every failure shows as one.
  Leases(LinkedAgent& node, Clock& clock, Roster& roster, bool probe_busy,
         std::function<void(ResourceState&)> on_lapse);

  /// Before any Renew. It lies above every round of this broker's earlier lives.
  std::uint64_t first_round() const { return round_before_first(node_.settings().incarnation); }
  /// The number of the latest Renew to the resource.
  std::uint64_t round(const ResourceState& resource) { return lease_of(resource).round; }

  /// The resource has attempts.
  void watch(const ResourceState& resource);
  /// The path to the resource is a new one, or it has restarted.
  void on_rerouted(ResourceState& resource);
  /// Returns whether the round asked for a repair of the transfers.
  bool on_answer(ResourceState& resource, std::uint64_t round);

 private:
  struct Lease {
    std::uint64_t round = 0;
    std::uint64_t answered = 0;
    /// The round since which a repair is owed.
    std::optional<std::uint64_t> rerouted;
    /// Counting checks, not time, means that a broker that was itself stopped blames nobody.
    unsigned missed_checks = 0;
  };

  Lease& lease_of(const ResourceState& resource);
  bool needs_checks(const ResourceState& resource) const;
  void renew(const ResourceState& resource);
  void check_all();

  LinkedAgent& node_;
  Roster& roster_;
  bool probe_busy_;
  std::function<void(ResourceState&)> on_lapse_;
  std::vector<Lease> leases_;
  Alarm check_;
};

}  // namespace gridq
