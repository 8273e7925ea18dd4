#include "services/services.hpp"

#include <fmt/core.h>

#include "messages/codec.hpp"
#include "services/rules.hpp"
#include "services/status.hpp"

namespace gridq::services {

void Services::adopt(JobId job, const JobTerms& terms, std::size_t host, Duration age,
                     bool started) {
  manager_.adopt(job, terms, host, age, started);
  if (terms.replica.moved) {
    rescheduler_.recall_move(clock_.now() - age);
  }
}

const ServiceSpec& Services::spec_named(const std::string& name) const {
  if (const auto found = manager_.services().find(name); found != manager_.services().end()) {
    return found->second.spec;
  }
  std::vector<std::string> names;
  for (const auto& [known, service] : manager_.services()) {
    names.push_back(known);
  }
  refuse_unknown_service(name, names);
}

void Services::check_totals(std::span<const ServiceSpec> changed) const {
  std::map<std::string_view, std::uint64_t> counts;
  for (const ServiceSpec& spec : changed) {
    if (!counts.emplace(spec.name, spec.replicas).second) {
      throw InputError(fmt::format("the service {} is declared twice", spec.name));
    }
  }
  for (const auto& [name, service] : manager_.services()) {
    counts.emplace(name, service.spec.replicas);
  }
  std::uint64_t replicas = 0;
  for (const auto& [name, count] : counts) {
    replicas += count;
  }
  if (counts.size() > most_services || replicas > most_replicas) {
    throw InputError(fmt::format(
        "a broker can have {} services with {} replicas in all, and this makes {} with {}",
        most_services, most_replicas, counts.size(), replicas));
  }
}

std::vector<ServicesApplied::Effect> Services::apply(const ApplyServices& request) {
  for (const ServiceSpec& spec : request.services) {
    check(spec);
  }
  check_totals(request.services);
  if (request.has_rescheduling) {
    check(request.rescheduling);
    rescheduler_.configure(request.rescheduling);
    registry_.save(request.rescheduling);
    keep_reading();
  }
  std::vector<ServicesApplied::Effect> effects;
  effects.reserve(request.services.size());
  for (const ServiceSpec& spec : request.services) {
    effects.push_back(apply(spec));
  }
  manager_.reconcile();
  return effects;
}

ServicesApplied::Effect Services::apply(ServiceSpec spec) {
  using Effect = ServicesApplied::Effect;
  Effect effect = Effect::created;
  spec.revision = 1;
  spec.suspended = false;
  if (manager_.services().contains(spec.name)) {
    ServiceSpec old = spec_named(spec.name);
    effect = std::exchange(old.replicas, spec.replicas) == spec.replicas ? Effect::unchanged
                                                                         : Effect::scaled;
    spec.revision = old.revision;
    spec.suspended = old.suspended;
    if (encode(spec) != encode(old)) {
      effect = Effect::updated;
      ++spec.revision;
    }
  }
  if (effect != Effect::unchanged) {
    registry_.save(spec);
    declare(spec);
  }
  return effect;
}

void Services::adjust(const AdjustService& request) {
  using Action = AdjustService::Action;
  ServiceSpec spec = spec_named(request.name);
  if (request.action == Action::remove) {
    manager_.remove(spec.name);
    registry_.erase(spec.name);
    return;
  }
  if (request.action == Action::scale) {
    spec.replicas = request.replicas;
    check_totals({&spec, 1});
  } else {
    spec.suspended = request.action == Action::suspend;
  }
  registry_.save(spec);
  declare(spec);
  manager_.reconcile();
}

void Services::declare(const ServiceSpec& spec) {
  manager_.declare(spec);
  keep_reading();
}

Rebalanced Services::rebalance(const Rebalance& request) {
  manager_.reconcile();
  return rescheduler_.pass(request.dry_run ? Rescheduler::Pass::dry_run
                                           : Rescheduler::Pass::explained);
}

void Services::rebalance_routinely() {
  manager_.reconcile();
  rescheduler_.pass(Rescheduler::Pass::routine);
}

ReschedulerTrained Services::train(const TrainRescheduler& request) {
  check_interval(request.interval);
  if (request.exploration < 0 || request.exploration > 1) {
    throw InputError("the exploration must be from 0 to 1");
  }
  ReschedulerTrained learned = rescheduler_.train(request);
  keep_reading();
  return learned;
}

std::vector<ServiceStatus> Services::status() {
  manager_.refresh_hosts();
  return status_of(manager_, analyzer_, clock_.now());
}

void Services::keep_reading() {
  if (!manager_.services().empty()) {
    round_.ring_by(clock_.now() + rescheduler_.interval());
  }
}

void Services::begin_round() {
  analyzer_.begin_round();
  manager_.poll_all();
  if (analyzer_.round() % Rescheduler::readings_per_pass == 0) {
    pass_.ring_by(clock_.now() + rescheduler_.interval() / 10);  // For the readings to come.
  }
  if (analyzer_.round() % Series::window == 0) {
    analyzer_.forget_the_silent();
  }
  keep_reading();
}

void Services::on_readings(const Readings& readings) {
  std::optional<std::size_t> host;
  Use given;
  for (const Reading& reading : readings.replicas) {
    given = given + Use{reading.cpu, reading.memory.real()};
    if (const Replica* const replica = manager_.on_alive(reading.job)) {
      host = replica->run->host;
      if (!replica->spec->suspended) {
        analyzer_.record(replica->id, reading);
      }
    }
  }
  if (host) {
    analyzer_.record(*host, given);
  }
}

}  // namespace gridq::services
