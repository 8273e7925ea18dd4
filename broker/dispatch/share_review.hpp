// Keeps fair share up to date with the grid, at a constant cost for each task that comes or goes.
#pragma once

#include "broker/dispatch/backlog.hpp"
#include "broker/dispatch/outlook.hpp"

namespace gridq {

class ShareReview {
 public:
  ShareReview(const Roster& roster, Backlog& backlog, GridView& grid)
      : roster_(roster), backlog_(backlog), grid_(grid) {}

  /// Sets its `portion` and its `scale`, and charges its user until `forget`.
  void follow(Assignment& task, const Outlook& outlook, Time now);
  void forget(Assignment& task, Time now);
  /// The job may have tasks in the backlog that it had not before.
  void on_work(const Job& job) { is_stale_ = is_stale_ || !job.account->has_work; }
  void on_resources_changed() { totals_are_stale_ = true; }

  /// Comes before each pass. Returns the tasks whose claims no longer fit, each with one that does.
  std::vector<std::pair<Assignment*, Claim>> run(Time now);
  /// When the next is needed, if tasks wait and nothing happens.
  Time next_time() const { return grid_.shares.is_contested() ? next_ : never; }

 private:
  void add_up_resources();
  double portion_of(const Assignment& task) const;
  FairShare::Survey survey(Time now);

  const Roster& roster_;
  Backlog& backlog_;
  GridView& grid_;
  std::map<std::pair<JobId, Ticket>, Assignment*> tasks_;
  /// Of all resources, each weighted by its speed.
  double cores_ = 0;
  double memory_ = 0;
  double gpus_ = 0;
  bool totals_are_stale_ = true;
  bool is_stale_ = true;
  std::size_t events_ = 0;
  Time next_;
};

}  // namespace gridq
