// A live broker's services: keeps them in its store, and answers clients about them.
#pragma once

#include "live/broker/rights.hpp"
#include "live/journal/sqlite_journal.hpp"
#include "services/broker_runner.hpp"

namespace gridq::live {

/// The service of load generators that `gridq service train --live` runs.
inline constexpr std::string_view training_service = "gridq-training";

class ServiceApi final : services::Registry {
 public:
  ServiceApi(Clock& clock, Broker& broker, SqliteJournal& journal);

  /// In place of `Broker::resume`, for every job.
  void resume(ResumedJob job) { runner_.resume(std::move(job), services_); }

  ServicesApplied answer(const Identity& client, ApplyServices request);
  Done answer(const Identity& client, const AdjustService& request);
  Rebalanced answer(const Identity& client, const Rebalance& request);
  ReschedulerTrained answer(const TrainRescheduler& request);
  void on_drained() { services_.on_drained(); }
  void describe(Status& status);

 private:
  void save(const ServiceSpec& spec) override;
  void erase(const std::string& service) override;
  void save(const Rescheduling& settings) override;

  /// Returns whose the service is, or will be. Throws an InputError if the client may not change
  /// it.
  std::string checked_owner(const Identity& client, const std::string& service) const;
  JobId enter(const JobTerms& terms, const Command& command);
  std::vector<std::string> warnings_of(const ServiceSpec& spec) const;

  SqliteJournal& journal_;
  const People& people_;
  services::BrokerRunner runner_;
  services::Services services_;
};

}  // namespace gridq::live
