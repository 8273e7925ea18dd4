// Sees all of a broker's waiting tasks and all that its resources have free, and decides which task
// goes next. The placement policy says where. docs/scheduling.md explains the rules.
#pragma once

#include "agents/alarm.hpp"
#include "broker/dispatch/pass.hpp"
#include "broker/dispatch/share_review.hpp"
#include "broker/dispatch/stragglers.hpp"
#include "broker/dispatch/turns.hpp"

namespace gridq {

class Dispatcher {
 public:
  /// What it needs of its broker.
  class Port {
   public:
    virtual ~Port() = default;

    /// Makes the job's view show the size of this one of its tasks.
    virtual void measure(Job& job, std::uint32_t task) = 0;
    /// Makes an attempt, whose Assignment must stay in place until `on_ended`.
    virtual Assignment& launch(Backlog::Taken task, Choice choice) = 0;
    virtual void tell(const ResourceView& resource, Message message) = 0;
    /// Ends the attempt to make room for that job. Its task waits again, now or soon.
    virtual void restart(Ticket ticket, JobId pressing) = 0;
    /// Comes before each pass, to bring the jobs' purchases up to date. There is `news` if jobs or
    /// resources have come or changed. Returns when it wants the next pass.
    virtual Time plan_purchases(bool /*news*/) { return never; }
  };

  Dispatcher(const PolicySettings& policy, std::unique_ptr<Placement> placement,
             const Roster& roster, Clock& clock, Port& port, const People& people = {});

  /// None of its tasks is placed during the pause.
  void add(Backlog::Lot lot, Duration pause = {});
  /// The job's last blocker is gone, or its earliest start has come.
  void unblock(Job& job);
  /// The job's terms have changed. `reclaim` follows for each of its tasks on a resource.
  void revise(Job& job);
  void reclaim(Assignment& task);
  void pause_starts(bool paused);
  bool starts_are_paused() const { return grid_.starts_paused; }
  FairShare& shares() { return grid_.shares; }
  const FairShare& shares() const { return grid_.shares; }
  /// The job has become more or less pressing. `reclaim` follows here too.
  void rank_anew(const Job& job);
  void set_purchase(Job& job, Purchase purchase);
  void open_market() { grid_.has_market = true; }
  /// How long all that is left of the job should take, if its program has run before.
  std::optional<Duration> size_of(const Job& job);
  std::vector<Backlog::Taken> take(JobId job, TaskRange tasks) { return backlog_.take(job, tasks); }
  void on_closed(JobId job);
  /// For one that was sent before the broker restarted.
  void adopt(Assignment& task);

  void on_started(Assignment& task);
  void on_pause(Assignment& task, bool paused, JobId overtaker);
  void on_withdrawn(const Assignment& task);
  void on_reward(const Assignment& task, bool met);
  void on_grade(const Assignment& task, double spent);
  void on_ended(Assignment& task, const Result* result);
  /// A client in the task has begun to wait for `job`, which is then as pressing as the task.
  void lend(Assignment& task, Job& job);
  void end_loan(Assignment& task);
  /// The resource may have missed what has changed since the task was sent.
  void repeat_amendment(const Assignment& task);

  void recall(const HistoryRecord& record);
  void on_resources_changed();
  /// Asks for a pass.
  void wake() { pass_.ring_soon(); }

  Placement& placement() const { return *placement_; }
  const GridView& grid() const { return grid_; }
  const Backlog& backlog() const { return backlog_; }
  Whereabouts& whereabouts() { return grid_.whereabouts; }
  /// The resource on which room is being kept for the job, or null.
  const ResourceView* kept_for(JobId job) const;

 private:
  Rank rank_in(Job& job, const Backlog::Queue& queue);
  void pass();
  void wake_for_news();
  void launch(Backlog::Taken taken, Choice choice, const Outlook& outlook);
  void follow(Assignment& task, const Outlook& outlook);
  void set_claim(Assignment& task, const Outlook& outlook);
  void count_placed(Job& job, int change);
  void make_room();
  void set_state(Assignment& task, Assignment::State state);
  template <class Change>
  void amend(Assignment& task, Change change);
  bool give_turn(Job& job, const JobTurn& turn);
  void end_turn(Assignment& task);

  std::unique_ptr<Placement> placement_;
  Clock& clock_;
  Port& port_;
  GridView grid_;
  Backlog backlog_;
  Pass::Actions actions_;
  Turns turns_;
  Stragglers stragglers_;
  ShareReview share_review_;
  /// The tasks that are on a resource without its cores.
  std::map<std::pair<JobId, Ticket>, Assignment*> stalled_;
  /// The reservations of the latest pass.
  std::map<JobId, const ResourceView*> kept_;
  std::size_t assigned_ = 0;
  std::size_t results_since_refiling_ = 0;
  bool has_news_ = false;
  Alarm pass_{clock_, [this] { pass(); }};
};

}  // namespace gridq
