#include "tests/services/service_grid.hpp"

#include <algorithm>
#include <cmath>

namespace gridq::testing {

ServiceSpec service(const std::string& name, std::uint32_t replicas, double cores,
                    std::vector<ServiceLimit> limits) {
  const Needs needs{.cpus = static_cast<std::uint32_t>(std::ceil(cores)),
                    .millicores = static_cast<std::uint32_t>(std::lround(cores * 1000))};
  return {name, replicas, {.arguments = {name}}, {needs}, std::move(limits), 2_s};
}

ServiceGrid::ServiceGrid(const std::vector<std::string>& resources, const std::string& policy) {
  rescheduling.policy = policy;
  rescheduling.interval = 1_s;
  on_broker_start = [this](Clock& clock, std::vector<ResumedJob> open) {
    start_services(clock, std::move(open));
  };
  star(resources, {.cores = 2, .memory = memory});
}

void ServiceGrid::join(const std::string& resource, std::vector<std::string> tags) {
  add_resource(resource, {.cores = 2, .memory = memory, .tags = std::move(tags)});
  chain({"broker", resource});
}

void ServiceGrid::start_services(Clock& clock, std::vector<ResumedJob> open) {
  services_.reset();
  runner_.emplace(broker(), [this](const JobTerms& terms, const Command& /*command*/) {
    const JobId job = store().add_own(terms);
    replicas_[job] = terms.replica;
    set_script(job,
               scripts.try_emplace(terms.replica.service, Script{.takes = forever}).first->second);
    return job;
  });
  services_.emplace(clock, *runner_, static_cast<Registry&>(*this), Random{1});
  broker().watch_replicas(*services_);
  if (stored_rescheduling_) {
    services_->restore(*stored_rescheduling_);
  }
  for (const auto& [name, spec] : stored_) {
    services_->restore(spec);
  }
  for (ResumedJob& job : open) {
    runner_->resume(std::move(job), *services_);
  }
}

void ServiceGrid::save(const ServiceSpec& spec) {
  store().when_durable([this, spec] { stored_[spec.name] = spec; });
}

void ServiceGrid::erase(const std::string& service) {
  store().when_durable([this, service] { stored_.erase(service); });
}

void ServiceGrid::save(const Rescheduling& chosen) {
  store().when_durable([this, chosen] { stored_rescheduling_ = chosen; });
}

std::vector<ServicesApplied::Effect> ServiceGrid::apply(std::vector<ServiceSpec> specs) {
  return services_->apply({std::move(specs), true, rescheduling});
}

std::vector<Execution> ServiceGrid::runs(const std::string& service, std::uint32_t number) const {
  std::vector<Execution> found;
  std::ranges::copy_if(executions(), std::back_inserter(found), [&](const Execution& run) {
    return run.needs.is_replica() && replica_of(run).service == service &&
           (number == 0 || replica_of(run).number == number);
  });
  return found;
}

std::vector<std::string> ServiceGrid::places(const std::string& service,
                                             std::uint32_t number) const {
  std::vector<std::string> found;
  for (const Execution& run : runs(service, number)) {
    if (run.ended == never) {
      found.push_back(run.resource);
    }
  }
  std::ranges::sort(found);
  return found;
}

std::size_t ServiceGrid::fewest_since(Time since, const std::string& service,
                                      std::uint32_t number) const {
  const std::vector<Execution> all = runs(service, number);
  const auto alive_at = [&](Time when) {
    return static_cast<std::size_t>(std::ranges::count_if(
        all, [&](const Execution& run) { return run.started <= when && when < run.ended; }));
  };
  std::size_t fewest = alive_at(since);
  for (const Execution& run : all) {
    if (run.ended >= since && run.ended < never) {
      fewest = std::min(fewest, alive_at(run.ended));
    }
  }
  return fewest;
}

ServiceStatus ServiceGrid::status(const std::string& service) {
  const std::vector<ServiceStatus> all = services_->status();
  return all.at(static_cast<std::size_t>(std::ranges::find(all, service, &ServiceStatus::name) -
                                         all.begin()));
}

}  // namespace gridq::testing
