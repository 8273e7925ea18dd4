#include "live/broker/service_api.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "live/system/machine.hpp"
#include "messages/codec.hpp"
#include "services/status.hpp"

namespace gridq::live {
namespace {

template <class Value>
void restore_each(const Store& store, const char* sql, services::Services& services) {
  for (Database::Rows rows = store.query(sql); rows.next();) {
    services.restore(rows.decoded<Value>(0));
  }
}

}  // namespace

ServiceApi::ServiceApi(Clock& clock, Broker& broker, SqliteJournal& journal)
    : journal_(journal),
      people_(broker.settings().people),
      runner_(broker, [this](const JobTerms& terms,
                             const Command& command) { return enter(terms, command); }),
      services_(clock, runner_, *this, Random{broker.settings().seed, "services"}) {
  broker.watch_replicas(services_);
  restore_each<Rescheduling>(journal.store(), "SELECT settings FROM rescheduling", services_);
  restore_each<ServiceSpec>(journal.store(), "SELECT spec FROM services", services_);
}

void ServiceApi::save(const ServiceSpec& spec) {
  journal_.store().write("REPLACE INTO services VALUES (?, ?)", spec.name, Blob{encode(spec)});
}

void ServiceApi::erase(const std::string& service) {
  journal_.store().write("DELETE FROM services WHERE name = ?", service);
}

void ServiceApi::save(const Rescheduling& settings) {
  journal_.store().write("REPLACE INTO rescheduling VALUES (1, ?)", Blob{encode(settings)});
}

JobId ServiceApi::enter(const JobTerms& terms, const Command& command) {
  // No person has such a name, so `gridq wait all` and `gridq cancel all` leave services alone.
  return journal_.add_own({.user = "service:" + terms.replica.service, .terms = terms},
                          {.token = random_token(), .terms = terms, .command = command});
}

std::vector<std::string> ServiceApi::warnings_of(const ServiceSpec& spec) const {
  const services::Manager& manager = services_.manager();
  std::vector<std::string> warnings;
  const auto waiting = std::ranges::count_if(manager.services().at(spec.name).replicas,
                                             [](const services::Replica& one) { return !one.run; });
  if (const std::string why = waiting > 0 ? why_no_room(manager, spec) : ""; !why.empty()) {
    warnings.push_back(fmt::format("{}: {} of {} replicas wait for room: {}", spec.name, waiting,
                                   spec.replicas, why));
  }
  const Requirements folder{.folder = spec.requirements.folder,
                            .machine = spec.requirements.machine};
  const auto ruled_out = std::ranges::count_if(
      manager.hosts(),
      [&](const services::ReplicaHost& host) { return host.usable && !satisfies(host, folder); });
  if (ruled_out > 0) {
    warnings.push_back(fmt::format(
        "{}: the folder {} rules out {} of the resources; with scratch = true it runs anywhere",
        spec.name, folder.folder, ruled_out));
  }
  for (const ServiceLimit& limit : spec.limits) {
    if (!manager.services().contains(limit.service)) {
      warnings.push_back(fmt::format(R"({}: its limit names "{}", which is no service yet)",
                                     spec.name, limit.service));
    }
  }
  return warnings;
}

std::string ServiceApi::checked_owner(const Identity& client, const std::string& service) const {
  const auto& known = services_.manager().services();
  const auto found = known.find(service);
  std::string owner = found == known.end() ? client.name : found->second.spec.user;
  if (owner != client.name) {
    require_admin(client, people_,
                  fmt::format("change the service {}, which is {}'s", service,
                              owner.empty() ? "the grid" : owner));
  }
  return owner;
}

Rebalanced ServiceApi::answer(const Identity& client, const Rebalance& request) {
  if (!request.dry_run) {
    require_admin(client, people_, "move replicas");
  }
  return services_.rebalance(request);
}

ServicesApplied ServiceApi::answer(const Identity& client, ApplyServices request) {
  if (request.has_rescheduling) {
    require_admin(client, people_, "set the rescheduler, which moves everyone's replicas");
  }
  for (ServiceSpec& spec : request.services) {
    spec.user = checked_owner(client, spec.name);
  }
  ServicesApplied applied{services_.apply(request)};
  for (const ServiceSpec& spec : request.services) {
    std::ranges::move(warnings_of(spec), std::back_inserter(applied.warnings));
    if (spec.name != training_service) {
      services_.stop_learning();  // Its teacher may have been killed.
    }
  }
  return applied;
}

Done ServiceApi::answer(const Identity& client, const AdjustService& request) {
  checked_owner(client, request.name);
  services_.adjust(request);
  return {1};
}

ReschedulerTrained ServiceApi::answer(const TrainRescheduler& request) {
  for (const auto& [name, service] : services_.manager().services()) {
    if (name != training_service) {
      throw InputError(fmt::format(
          "live training overloads the resources and moves replicas at random, and the service {} "
          "runs here; train on a grid without services, or in simulation",
          name));
    }
  }
  return services_.train(request);
}

void ServiceApi::describe(Status& status) {
  status.services = services_.status();
  status.rescheduler = services_.rescheduler().policy_name();
}

}  // namespace gridq::live
