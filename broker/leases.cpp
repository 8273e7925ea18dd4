#include "broker/leases.hpp"

namespace gridq {
namespace {

constexpr unsigned checks_per_lease = 4;

}  // namespace

Leases::Leases(LinkedAgent& node, Clock& clock, Roster& roster, bool probe_busy,
               std::function<void(ResourceState&)> on_lapse)
    : node_(node),
      roster_(roster),
      probe_busy_(probe_busy),
      on_lapse_(std::move(on_lapse)),
      check_(clock, [this] { check_all(); }) {}

Leases::Lease& Leases::lease_of(const ResourceState& resource) {
  leases_.resize(std::max(leases_.size(), resource.index + 1), {first_round(), first_round()});
  return leases_[resource.index];
}

bool Leases::needs_checks(const ResourceState& resource) const {
  if (!resource.reachable) {
    return resource.has_attempts();
  }
  return probe_busy_ && (resource.has_attempts() || resource.silent);
}

void Leases::watch(const ResourceState& resource) {
  if (needs_checks(resource)) {
    check_.ring_by(node_.now() + node_.settings().lease / checks_per_lease);
  }
}

void Leases::on_rerouted(ResourceState& resource) {
  resource.in_doubt = true;
  if (resource.reachable) {
    Lease& lease = lease_of(resource);
    lease.rerouted = lease.round + 1;
    renew(resource);
  }
  watch(resource);
}

void Leases::renew(const ResourceState& resource) {
  Lease& lease = lease_of(resource);
  Renew renew{++lease.round, lease.rerouted.has_value()};
  if (renew.rerouted) {
    renew.classes = node_.settings().classes.all();
  }
  node_.send(resource.id, std::move(renew));
}

bool Leases::on_answer(ResourceState& resource, std::uint64_t round) {
  Lease& lease = lease_of(resource);
  lease.answered = std::max(lease.answered, round);
  lease.missed_checks = 0;
  if (std::exchange(resource.silent, false)) {
    roster_.note_change();
  }
  const bool repair = lease.rerouted && round >= *lease.rerouted;
  if (repair) {
    lease.rerouted.reset();
    resource.in_doubt = false;
  }
  return repair;
}

void Leases::check_all() {
  for (ResourceState& resource : roster_.resources()) {
    if (!needs_checks(resource)) {
      continue;
    }
    Lease& lease = lease_of(resource);
    const bool unheard = !resource.reachable || (probe_busy_ && lease.answered < lease.round);
    if (unheard && ++lease.missed_checks > checks_per_lease && resource.has_attempts()) {
      resource.silent = true;
      roster_.note_change();
      on_lapse_(resource);
    }
    if (resource.reachable) {
      renew(resource);
    }
    watch(resource);
  }
}

}  // namespace gridq
