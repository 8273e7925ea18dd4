#include "broker/leases.hpp"

namespace gridq {
namespace {

constexpr unsigned checks_per_lease = 4;

}  // namespace

Leases::Leases(Node& node, Clock& clock, Roster& roster, bool probe_busy,
               std::function<void(Member&)> on_lapse)
    : node_(node),
      roster_(roster),
      probe_busy_(probe_busy),
      on_lapse_(std::move(on_lapse)),
      check_(clock, [this] { check_all(); }) {}

Leases::Lease& Leases::lease_of(const Member& member) {
  leases_.resize(std::max(leases_.size(), member.index + 1), {first_round(), first_round()});
  return leases_[member.index];
}

bool Leases::needs_checks(const Member& member) const {
  if (!member.reachable) {
    return member.has_attempts();
  }
  return probe_busy_ && (member.has_attempts() || member.silent);
}

void Leases::watch(const Member& member) {
  if (needs_checks(member)) {
    check_.ring_by(node_.now() + node_.settings().lease / checks_per_lease);
  }
}

void Leases::on_rerouted(Member& member) {
  member.in_doubt = true;
  if (member.reachable) {
    Lease& lease = lease_of(member);
    lease.rerouted = lease.round + 1;
    renew(member);
  }
  watch(member);
}

void Leases::renew(const Member& member) {
  Lease& lease = lease_of(member);
  Renew renew{++lease.round, lease.rerouted.has_value()};
  if (renew.rerouted) {
    renew.classes = node_.settings().classes.all();
  }
  node_.send(member.id, std::move(renew));
}

bool Leases::on_answer(Member& member, std::uint64_t round) {
  Lease& lease = lease_of(member);
  lease.answered = std::max(lease.answered, round);
  lease.missed_checks = 0;
  if (std::exchange(member.silent, false)) {
    roster_.note_change();
  }
  const bool repair = lease.rerouted && round >= *lease.rerouted;
  if (repair) {
    lease.rerouted.reset();
    member.in_doubt = false;
  }
  return repair;
}

void Leases::check_all() {
  for (Member& member : roster_.members()) {
    if (!needs_checks(member)) {
      continue;
    }
    Lease& lease = lease_of(member);
    const bool unheard = !member.reachable || (probe_busy_ && lease.answered < lease.round);
    if (unheard && ++lease.missed_checks > checks_per_lease && member.has_attempts()) {
      member.silent = true;
      roster_.note_change();
      on_lapse_(member);
    }
    if (member.reachable) {
      renew(member);
    }
    watch(member);
  }
}

}  // namespace gridq
