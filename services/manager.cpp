#include "services/manager.hpp"

#include <algorithm>
#include <cmath>

namespace gridq::services {
namespace {

constexpr Duration first_backoff{1};
/// A run that lasts this long also clears the record of failures.
constexpr Duration longest_backoff{300};
/// For a run that does not start, where its host is away or its predecessor can go on.
constexpr Duration patience{30};
constexpr Duration between_tries{1};

}  // namespace

void Manager::declare(const ServiceSpec& spec) {
  Service& service = services_[spec.name];
  const bool revised = spec.revision != service.spec.revision;
  const bool toggled = spec.suspended != service.spec.suspended;
  service.spec = spec;
  std::deque<Replica>& replicas = service.replicas;
  for (; replicas.size() > spec.replicas; replicas.pop_back()) {
    stop_all(replicas.back());
  }
  while (replicas.size() < spec.replicas) {
    replicas.push_back({ReplicaId{++replicas_made_}, &service.spec,
                        static_cast<std::uint32_t>(replicas.size() + 1)});
  }
  for (Replica& replica : replicas) {
    if (revised) {
      replica.failures_in_a_row = 0;
      replica.backoff_until = clock_.now();
    }
    if (replica.successor && (revised || spec.suspended)) {
      stop(replica, replica.successor->job);
    }
  }
  if (toggled) {
    poll_all();
  }
  reconcile_.ring_soon();
}

void Manager::remove(const std::string& service) {
  for (Replica& replica : services_.at(service).replicas) {
    stop_all(replica);
  }
  services_.erase(service);
  reconcile_.ring_soon();
}

void Manager::adopt(JobId job, const JobTerms& terms, std::size_t host, Duration age,
                    bool started) {
  reconcile_.ring_soon();
  const ReplicaOf& of = terms.replica;
  const auto service = services_.find(of.service);
  if (service == services_.end() || of.number == 0 || of.number > service->second.spec.replicas) {
    strays_.push_back(job);
    return;
  }
  Replica& replica = service->second.replicas[of.number - 1];
  if (replica.successor) {
    strays_.push_back(job);
    return;
  }
  if (host >= hosts_.size()) {
    refresh_hosts();
  }
  const Time now = clock_.now();
  // A successor has to prove itself anew, since its host may have failed in the meantime.
  const bool ready = !replica.run && started && age >= replica.spec->warmup;
  enter(replica,
        {job, host, terms.requirements.needs, of.revision, now, started ? now : never, ready});
  replica.moved = of.moved ? now - age : replica.moved;
}

bool Manager::move(const Replica& replica, std::size_t host) {
  Service& service = services_.at(replica.spec->name);
  Replica& own = service.replicas[replica.number - 1];
  if (!own.is_settled() || own.run->host == host || !start(own, host, /*moved=*/true)) {
    return false;
  }
  own.moved = clock_.now();
  ++service.moves;
  return true;
}

void Manager::on_started(JobId job) {
  if (const auto found = by_job_.find(job); found != by_job_.end()) {
    run_of(*found->second, job).started = clock_.now();
    reconcile_.ring_by(clock_.now() + found->second->spec->warmup);
  }
}

const Replica* Manager::on_alive(JobId job) {
  const auto found = by_job_.find(job);
  if (found == by_job_.end()) {
    return nullptr;
  }
  Replica& replica = *found->second;
  Run& run = run_of(replica, job);
  if (!run.ready && clock_.now() >= run.started + replica.spec->warmup) {
    run.ready = true;
    reconcile_.ring_soon();
    return nullptr;  // This reading is still of its warm-up.
  }
  return run.ready && job == replica.run->job ? &replica : nullptr;
}

void Manager::on_ended(JobId job, const Ending& ending) {
  const auto found = by_job_.find(job);
  if (found == by_job_.end()) {
    return;
  }
  Replica& replica = *found->second;
  const Run run = run_of(replica, job);
  forget(replica, job);
  replica.last_failure = {job, run.host, ending};
  ++replica.restarts;
  if (ending.kind != Ending::Kind::lost) {
    const bool lasted = clock_.now() - run.started >= longest_backoff;
    replica.failures_in_a_row = lasted ? 1 : replica.failures_in_a_row + 1;
    replica.backoff_until =
        clock_.now() +
        std::min(first_backoff * std::exp2(replica.failures_in_a_row - 1), longest_backoff);
  }
  reconcile_.ring_soon();
}

void Manager::refresh_hosts() {
  hosts_ = runner_.hosts();
  occupancies_.resize(hosts_.size());
}

void Manager::reconcile() {
  refresh_hosts();
  for (const JobId stray : std::exchange(strays_, {})) {
    runner_.stop(stray);
  }
  Wanted wanted;
  std::vector<bool> to_poll(hosts_.size());
  for (auto& [name, service] : services_) {
    for (Replica& replica : service.replicas) {
      review(replica, to_poll);
    }
    if (service.spec.suspended) {
      continue;
    }
    Replica* const stale = next_to_update(service);
    for (Replica& replica : service.replicas) {
      const bool must_leave = replica.run && hosts_[replica.run->host].drained;
      if (!replica.successor && (!replica.run || must_leave || &replica == stale)) {
        want_run(replica, wanted);
      }
    }
  }
  start_wanted(wanted);
  poll(to_poll);
}

/// Carries the replica's runs a step further.
void Manager::review(Replica& replica, std::vector<bool>& to_poll) {
  if (replica.successor && replica.successor->ready) {
    stop(replica, replica.run->job);
  }
  for (const std::optional<Run>* slot : {&replica.successor, &replica.run}) {
    if (!*slot || (*slot)->ready) {
      continue;
    }
    const Run run = **slot;
    const Time warm = run.started + replica.spec->warmup;
    if (warm <= clock_.now()) {
      to_poll[run.host] = true;
    } else if (warm < never) {
      reconcile_.ring_by(warm);
      continue;
    } else if (clock_.now() >= run.placed + patience &&
               (slot == &replica.successor || !hosts_[run.host].usable)) {
      stop(replica, run.job);
    }
    reconcile_.ring_by(clock_.now() + between_tries);
  }
}

/// One at a time, and none while the new revision is not seen to work.
Replica* Manager::next_to_update(Service& service) const {
  const auto stale = std::ranges::find_if(service.replicas, &Replica::is_stale);
  const auto is_on_trial = [&](const Replica& replica) {
    if (replica.run) {
      return replica.successor || (!replica.is_stale() && !replica.run->ready);
    }
    return replica.failures_in_a_row > 0;
  };
  return stale == service.replicas.end() || std::ranges::any_of(service.replicas, is_on_trial)
             ? nullptr
             : &*stale;
}

void Manager::Wanted::add(Replica& replica, std::optional<std::size_t> shunned) {
  replicas.push_back(&replica);
  wishes.push_back({replica.spec, shunned});
}

void Manager::want_run(Replica& replica, Wanted& wanted) {
  if (replica.backoff_until > clock_.now()) {
    reconcile_.ring_by(replica.backoff_until);
  } else if (replica.run) {
    wanted.add(replica, replica.run->host);  // Beside it, the two might want the same port.
  } else if (replica.last_failure &&
             replica.last_failure->ending.kind == Ending::Kind::launch_failed) {
    wanted.add(replica, replica.last_failure->host);
  } else if (!replica.last_failure || !start(replica, replica.last_failure->host)) {
    wanted.add(replica, std::nullopt);
  }
}

void Manager::start_wanted(const Wanted& wanted) {
  if (wanted.replicas.empty()) {
    return;
  }
  const auto chosen = schedule(wanted.wishes, hosts_, occupancies_);
  std::vector<Replica*> left;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (!chosen[i] || !start(*wanted.replicas[i], *chosen[i])) {
      left.push_back(wanted.replicas[i]);
    }
  }
  for (Replica* replica : left) {
    if (replica->is_stale()) {
      update_in_place(*replica);
    } else if (!replica->run && replica->last_failure) {
      start(*replica, replica->last_failure->host);
    }
  }
  reconcile_.ring_by(clock_.now() + between_tries);
}

/// Where no other host has room, the old run has to go first.
void Manager::update_in_place(Replica& replica) {
  const Run old = *replica.run;
  Occupancy without = occupancies_[old.host];
  without.remove(*replica.spec, old.needs);
  if (without.room_for(*replica.spec, hosts_[old.host]) > 0) {
    stop(replica, old.job);
    start(replica, old.host);
  }
}

void Manager::poll_all() {
  std::vector<bool> occupied;
  occupied.reserve(occupancies_.size());
  for (const Occupancy& occupancy : occupancies_) {
    occupied.push_back(!occupancy.empty());
  }
  poll(occupied);
}

void Manager::poll(const std::vector<bool>& hosts) {
  std::vector<std::vector<JobId>> suspended(hosts.size());
  for (const auto& [name, service] : services_) {
    for (std::size_t i = 0; service.spec.suspended && i < service.replicas.size(); ++i) {
      if (const std::optional<Run>& run = service.replicas[i].run) {
        suspended[run->host].push_back(run->job);
      }
    }
  }
  for (std::size_t host = 0; host < hosts.size(); ++host) {
    if (hosts[host]) {
      runner_.poll(host, suspended[host]);
    }
  }
}

/// The only way to a new run, so capacity and limits hold whoever chose the host.
bool Manager::start(Replica& replica, std::size_t host, bool moved) {
  const ServiceSpec& spec = *replica.spec;
  if (occupancies_[host].room_for(spec, hosts_[host]) == 0) {
    return false;
  }
  const JobId job =
      runner_.start(spec, {spec.name, replica.number, spec.revision, moved}, hosts_[host]);
  enter(replica, {job, host, spec.requirements.needs, spec.revision, clock_.now()});
  reconcile_.ring_by(clock_.now() + patience);
  return true;
}

void Manager::enter(Replica& replica, const Run& run) {
  (replica.run ? replica.successor : replica.run) = run;
  occupancies_[run.host].add(*replica.spec, run.needs);
  by_job_[run.job] = &replica;
}

void Manager::forget(Replica& replica, JobId job) {
  const Run& run = run_of(replica, job);
  occupancies_[run.host].remove(*replica.spec, run.needs);
  by_job_.erase(job);
  if (replica.run->job == job) {
    replica.run = replica.successor;
  }
  replica.successor.reset();
}

void Manager::stop(Replica& replica, JobId job) {
  forget(replica, job);
  runner_.stop(job);
}

void Manager::stop_all(Replica& replica) {
  while (replica.run) {
    stop(replica, replica.run->job);
  }
}

Run& Manager::run_of(Replica& replica, JobId job) {
  return replica.run->job == job ? *replica.run : *replica.successor;
}

}  // namespace gridq::services
