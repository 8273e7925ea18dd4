// Says when each open job should end. It changes nothing of what the broker does, and works only
// when it is asked. The longer the queue, the longer a rehearsal is kept, which bounds its cost.
#pragma once

#include "agents/ports.hpp"
#include "broker/forecast/rehearsal.hpp"

namespace gridq {

class Forecaster {
 public:
  using Purchases = std::function<Purchase(const Job&)>;

  Forecaster(const BrokerView& broker, const Clock& clock, Purchases purchase_of)
      : broker_(broker), clock_(clock), purchase_of_(std::move(purchase_of)) {}

  /// Comes before each round of questions. It rehearses anew, if that can be afforded.
  void refresh();
  EndForecast of(const Job& job);
  /// For a job that has just come. The forecast is kept, to be compared with its end.
  EndForecast promise(const Job& job);
  /// For a job that the broker does not have.
  EndForecast preview(const JobTerms& terms);
  /// By id. Some may be of jobs that have ended since.
  std::span<const Prognosis> prognoses() const { return prognoses_; }
  const std::vector<ExpectedRun>& bookings() const { return rehearsal_->bookings(); }
  const ForecastScore& score() const { return calibration_.score(); }

  /// These two come before the estimator learns the same.
  void on_result(const Assignment& task, const Result& result);
  void recall(const HistoryRecord& record) { errors_.recall(broker_.grid.estimator, record); }
  void on_closed(JobId job, bool succeeded);

 private:
  bool can_afford_rehearsal();
  Prognosis behind_the_others(const Job& job, bool is_trial);
  const Prognosis* find(JobId job) const;
  const Prognosis& prognosis_of(const Job& job);
  void mark(Prognosis& prognosis, const Job& job) const;
  void add_purchase(EndForecast& forecast, const Job& job) const;
  EndForecast as_of_now(const Prognosis& prognosis, const Job& job) const;

  BrokerView broker_;
  const Clock& clock_;
  Purchases purchase_of_;
  EstimateErrors errors_;
  Calibration calibration_;
  std::optional<Rehearsal> rehearsal_;
  /// By id: those of the rehearsal, and of the jobs that have come since.
  std::vector<Prognosis> prognoses_;
  /// In a rehearsal's steps. It is earned by time and by the broker's other work.
  double credit_ = forever.value();
  Time credited_;
};

}  // namespace gridq
