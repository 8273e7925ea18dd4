// Forecasts which tasks the cheapest cores cannot end in time, and finds the least costly way to
// make up for that. docs/capacity.md explains the rules.
#pragma once

#include "broker/capacity/offers.hpp"
#include "broker/capacity/pool.hpp"
#include "broker/dispatch/backlog.hpp"
#include "broker/forecast/rehearsal.hpp"
#include "broker/track_record.hpp"

namespace gridq {

class PurchasePlan {
 public:
  struct Setting {
    BrokerView broker;
    const Backlog& backlog;
    const std::deque<Pool>& pools;
    const TrackRecord& track_record;
  };

  /// `newcomer` is a job that the broker does not have, or null.
  PurchasePlan(const Setting& setting, const Job* newcomer, Time now);

  std::map<JobId, Purchase>& purchases() { return purchases_; }
  /// The workers that it counts on are those with a `longest` task.
  const std::deque<PlannedMachine>& machines() const { return machines_; }
  /// For each pool, the threads of the waiting tasks that fit its workers.
  const std::vector<double>& queued_threads() const { return queued_threads_; }
  /// If no job or resource comes or goes.
  Time holds_until() const { return holds_until_; }
  /// Its cost, in steps of a few nanoseconds.
  double steps() const { return steps_; }

 private:
  /// One job, while it is its turn.
  struct Demand {
    const Job& job;
    Estimator::Prospect prospect;
    double tasks = 0;
    Purchase purchase;
    /// Than the cheapest resources that are there.
    bool counts_on_more = false;
    /// As in OwnTimes.
    double correction = 1;
  };

  void add_pool(std::size_t index);
  void book_running(const Assignment& task, Purchase& purchase);
  void serve(const Job& job);
  void book_own_tasks(Demand& demand);
  /// Sets the base price.
  std::vector<Offer> offers_for(Demand& demand);
  Duration length_of(const Demand& demand, const ResourceView& resource,
                     const Estimate& estimate) const;
  /// Returns how many tasks cannot be in time.
  double plan_for_deadline(Demand& demand, const Offers& offers);
  struct EarlyEnd {
    Offers::Allotment allotment;
    Reckoning reckoning;
  };
  EarlyEnd early_end(const Demand& demand, const Offers& offers, double tasks, bool may_buy) const;
  static void buy(Demand& demand, const Offers& offers, const Offers::Allotment& allotment);
  void book(Demand& demand, const Offers& offers, const Offers::Allotment& allotment,
            const Reckoning& reckoning);

  Setting setting_;
  const Job* newcomer_;
  Time now_;
  /// The resources first, by their index.
  std::deque<PlannedMachine> machines_;
  Funds funds_;
  std::map<JobId, Purchase> purchases_;
  /// Of a job with such requirements, for those that are not planned themselves.
  std::map<Requirements, Purchase> usual_;
  std::vector<double> queued_threads_;
  Time holds_until_ = never;
  double steps_ = 0;
};

}  // namespace gridq
