// Makes a PurchasePlan whenever one is due, and acts on it.
#pragma once

#include "broker/capacity/pools.hpp"
#include "broker/capacity/purchase_plan.hpp"
#include "broker/dispatch/dispatcher.hpp"

namespace gridq {

class Purchasing {
 public:
  Purchasing(std::map<JobId, Job>& jobs, const PurchasePlan::Setting& setting,
             Dispatcher& dispatcher, Pools& pools, const Clock& clock, Duration lease);

  /// See `Dispatcher::Port::plan_purchases`.
  Time plan(bool has_news);
  /// Also for a job that has only just come, or that the broker does not have.
  Purchase purchase_of(const Job& job) const;

 private:
  bool is_needed() const;
  Time settled_at() const;
  void order_workers(const PurchasePlan& plan);
  std::uint32_t keep_for_queue(std::size_t index, double threads);

  std::map<JobId, Job>& jobs_;
  PurchasePlan::Setting setting_;
  Dispatcher& dispatcher_;
  Pools& pools_;
  const Clock& clock_;
  Duration lease_;
  Time started_ = clock_.now();
  bool is_settled_ = false;
  Time due_;
  /// Plans take at most a tenth of a live broker's time.
  Time affordable_;
  double steps_ = 0;
};

}  // namespace gridq
