// Long-running services: the analyzer, the scheduler, the manager and the rescheduler, put
// together.
#pragma once

#include "broker/ports.hpp"
#include "services/rescheduler.hpp"

namespace gridq::services {

class Services final : public ReplicaWatcher {
 public:
  Services(Clock& clock, Runner& runner, Registry& registry, Random random)
      : clock_(clock),
        registry_(registry),
        manager_(clock, runner),
        rescheduler_(clock, manager_, analyzer_, random) {}

  /// What the registry held when the broker last stopped; then the runs, as the Manager wants them.
  void restore(const ServiceSpec& spec) { declare(spec); }
  void restore(const Rescheduling& settings) { rescheduler_.configure(settings); }
  void adopt(JobId job, const JobTerms& terms, std::size_t host, Duration age, bool started);

  /// These throw an InputError, and change nothing, if what is asked cannot be.
  std::vector<ServicesApplied::Effect> apply(const ApplyServices& request);
  void adjust(const AdjustService& request);
  Rebalanced rebalance(const Rebalance& request);
  ReschedulerTrained train(const TrainRescheduler& request);
  void stop_learning() { rescheduler_.stop_learning(); }
  void on_drained() { manager_.reconcile(); }
  std::vector<ServiceStatus> status();

  const Manager& manager() const { return manager_; }
  const Rescheduler& rescheduler() const { return rescheduler_; }

  void on_started(JobId run) override { manager_.on_started(run); }
  void on_ended(JobId run, const Ending& ending) override { manager_.on_ended(run, ending); }
  void on_readings(const Readings& readings) override;

 private:
  const ServiceSpec& spec_named(const std::string& name) const;
  void check_totals(std::span<const ServiceSpec> changed) const;
  ServicesApplied::Effect apply(ServiceSpec spec);
  void declare(const ServiceSpec& spec);
  void keep_reading();
  void begin_round();
  void rebalance_routinely();

  Clock& clock_;
  Registry& registry_;
  Analyzer analyzer_;
  Manager manager_;
  Rescheduler rescheduler_;
  Alarm round_{clock_, [this] { begin_round(); }};
  Alarm pass_{clock_, [this] { rebalance_routinely(); }};
};

}  // namespace gridq::services
