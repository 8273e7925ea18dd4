// The broker agent: takes jobs, has the dispatcher place their tasks, judges the results and pays
// the rewards. broker.cpp follows jobs from submission to outcome; broker_attempts.cpp talks to
// resources; broker_endings.cpp settles attempts that have ended; broker_inputs.cpp follows what
// resources cache; broker_stops.cpp ends attempts that are to run again or hand in checkpoints;
// broker_controls.cpp holds and edits jobs; broker_money.cpp charges them; broker_history.cpp says
// what is remembered of a task.
#pragma once

#include <set>

#include "broker/attempts.hpp"
#include "broker/capacity/purchasing.hpp"
#include "broker/dependencies.hpp"
#include "broker/dispatch/dispatcher.hpp"
#include "broker/forecast/forecaster.hpp"
#include "broker/leases.hpp"
#include "broker/path_deadlines.hpp"
#include "broker/placement/table.hpp"
#include "broker/ports.hpp"
#include "broker/quarantine.hpp"
#include "broker/routes.hpp"
#include "broker/track_record.hpp"
#include "router/transfers.hpp"

namespace gridq {

/// A job that was open when the broker last stopped, as the journal has it.
struct ResumedJob {
  JobId id{};
  JobTerms terms;
  Duration age;
  /// Those that have never been placed, and those that have and are still open.
  TaskSet fresh;
  std::vector<TaskRecord> tried;
  bool all_succeeded = true;
  /// On its tasks that have ended.
  double spent = 0;
};

class Broker final : public LinkedAgent, Dispatcher::Port {
 public:
  struct Parts {
    const PlacementTable& placements;
    Journal& journal;
    AttemptFiles& files;
    /// See Leases.
    bool probe_busy = true;
    /// May be null.
    HistoryLog* history = nullptr;
    /// Unless the policy's `forecast` says otherwise.
    bool forecasts = false;
    /// May be null if the settings have no pools.
    WorkerSupply* workers = nullptr;
  };

  Broker(AgentContext context, const Parts& parts);

  /// The job has just been written to the journal. Nothing of it is sent before that is durable.
  void submit(JobId id, const JobTerms& terms);
  /// In the order of their ids.
  void resume(ResumedJob resumed);
  /// Returns how many tasks it ended.
  std::uint64_t cancel(JobId id, TaskRange tasks);
  /// The attempts of these tasks whose commands run.
  std::vector<Ticket> started_in(JobId job, TaskRange tasks) const;
  void signal(Ticket ticket, const std::string& name);
  /// Its task starts again, and uses up no retry.
  void requeue(Ticket ticket);
  /// The open job's new terms have just been written to the journal. Tasks that have started keep
  /// what they hold, and go on even if they are held.
  void revise(JobId id, JobTerms terms);
  /// While they are paused, only replicas of services start.
  void pause_starts(bool paused);
  FairShare& shares() { return dispatcher_.shares(); }
  /// If a job that it comes after has a failure, it is cancelled now and not when that one closes.
  void cancel_if_doomed(JobId id);
  void set_drained(const std::string& resource, bool drained);
  /// Gives up on what the resource holds without waiting for its lease.
  void evict(const std::string& resource);
  /// A client in the attempt waits for the job, so the attempt's cores are free until `end_loan`.
  /// Returns false if there is nothing to lend, or to wait for.
  bool lend(Ticket lender, JobId job);
  void end_loan(Ticket lender);
  /// A task that this broker did not see end: from before a restart, or imported.
  void recall(const HistoryRecord& record);
  /// The attempt's input could not be read, or its output not written.
  void on_files_failure(Ticket ticket, Ending ending);
  void on_input_listed(Ticket ticket) { announce(ticket); }
  void on_spool_change(Ticket ticket);
  /// The disk takes the output again, but what came from `offset` on has been dropped.
  void on_disk_room(Ticket ticket, Bytes offset);
  /// Comes before the first job that is a run of a replica.
  void watch_replicas(ReplicaWatcher& watcher) { replica_watcher_ = &watcher; }

  /// What an operator should know of a resource, such as that it is set aside; mostly empty.
  std::string remark_on(const ResourceState& resource) const;

  Placement& placement() const { return dispatcher_.placement(); }
  Pools& pools() { return pools_; }
  const Pools& pools() const { return pools_; }
  /// Null if forecasts are switched off.
  Forecaster* forecaster() const { return forecaster_.get(); }
  const Job* open_job(JobId id) const;
  const std::map<JobId, Job>& open_jobs() const { return jobs_; }
  /// Also one that has not been heard of yet.
  const ResourceState& resource_named(const std::string& name) { return roster_.named(name); }
  const Roster& roster() const { return roster_; }
  const Routes& routes() const { return routes_; }
  const Dispatcher& dispatcher() const { return dispatcher_; }
  const Attempts& attempts() const { return attempts_; }

 private:
  Dependencies::Events dependency_events();
  void reclaim(Job& job);
  void resume_task(Job& job, const TaskRecord& record);
  void enter_dates(Job& job);
  void erase_dates(const Job& job);
  void take_back_if_stayed(Attempt& attempt);
  void on_clock();
  std::uint64_t end_tasks(JobId id, TaskRange tasks, TaskState state, const std::string& reason,
                          JobId cause = {});
  void conclude(Job& job, TaskRecord record);
  void close_finished_jobs();

  void on_neighbour(AgentId neighbour, bool up) override;
  void on_message(const Path& path, Message message) override;
  void on_chunk(AgentId sender, const Chunk& chunk, const Payload& payload) override;
  void save_tables(Learned& learned) const override;
  void load_tables(Learned& learned) override;
  void on_holdings(ResourceState& resource, const Holdings& holdings);
  void on_disk_trouble(ResourceState& resource, const DiskTrouble& trouble);
  void on_farewell(ResourceState& resource);
  void lose_to_planned_stop(ResourceState& resource);
  void on_result(ResourceState& resource, Result result);
  void on_started(Attempt& attempt);
  void on_pause(const ResourceState& resource, const Pause& pause);
  void on_withdrawn(const ResourceState& resource, Ticket ticket);

  void measure(Job& job, std::uint32_t task) override;
  Assignment& launch(Backlog::Taken task, Choice choice) override;
  void tell(const ResourceView& resource, Message message) override {
    send(resource.id, std::move(message));
  }
  Attempt& track(Attempt draft, std::uint32_t task, std::uint64_t opening);
  void announce(Ticket ticket);
  void finish_if_whole(Attempt& attempt);
  void lose(Attempt& attempt, std::string_view what_happened);
  void settle(Attempt& attempt, Ending ending);
  void queue_again(const Attempt& attempt, TaskRecord record);
  Duration pause_after(const Attempt& attempt, const Ending& ending) const;
  void pay(Attempt& attempt, bool met, double spent = 0);
  void retire(Attempt& attempt);
  void release(AgentId resource, Ticket ticket);
  Attempt* attempt_from(AgentId sender, Ticket ticket);
  static TaskRecord record_of(const Attempt& attempt);
  std::uint8_t stream_version_for(const ResourceState& resource) const;
  void on_wanted(const ResourceState& resource, const Wanted& wanted);
  void note_files(const Attempt& attempt);
  void locate(Job& job, std::uint32_t task);

  void ask_to_stop(Attempt& attempt);
  bool stop_for_checkpoints(Attempt& attempt, TaskState fate);
  void restart(Ticket ticket, JobId pressing) override;
  bool gets_free_try(Attempt& attempt, Ending& ending);

  Time plan_purchases(bool news) override { return purchasing_.plan(news); }
  Pools::Events pool_events();
  static Duration paid_time_of(const Attempt& attempt);
  void charge(Attempt& attempt, bool may_run_on) const;

  void note_cut_short(const Attempt& attempt, TaskState state) const;
  HistoryRecord history_of(const Attempt& attempt, TaskState state) const;

  Journal& journal_;
  AttemptFiles& files_;
  HistoryLog* history_;
  ReplicaWatcher* replica_watcher_ = nullptr;
  Roster roster_;
  Quarantine quarantine_{roster_};
  TrackRecord track_record_;
  Leases leases_;
  Routes routes_;
  Transfers transfers_;
  Dispatcher dispatcher_;

  std::map<JobId, Job> jobs_;
  Attempts attempts_;
  Dependencies dependencies_{jobs_, journal_, dependency_events()};
  PathDeadlines path_deadlines_{
      jobs_,
      clock(),
      {[this](Job& job) { return dispatcher_.size_of(job); }, [this](Job& job) { reclaim(job); }}};
  std::unique_ptr<Forecaster> forecaster_;
  Pools pools_;
  Purchasing purchasing_;
  /// Each open job's earliest start, deadline and expiry, while they lie ahead.
  std::set<std::pair<Time, JobId>> calendar_;
  std::vector<JobId> finished_;

  Alarm review_quarantine_{clock(), [this] {
                             review_quarantine_.ring_by(quarantine_.review(now()));
                             dispatcher_.on_resources_changed();
                           }};
  Alarm calendar_alarm_{clock(), [this] { on_clock(); }};
  Alarm close_{clock(), [this] { close_finished_jobs(); }};
};

}  // namespace gridq
