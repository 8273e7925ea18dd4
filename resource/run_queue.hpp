// A resource's tasks, from the arrival of their input to their exit.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "agents/alarm.hpp"
#include "agents/average.hpp"
#include "resource/core_price.hpp"
#include "resource/core_scheduler.hpp"

namespace gridq {

class RunQueue {
 public:
  RunQueue(const AgentSettings& settings, Capacity capacity, std::unique_ptr<Sharing> sharing,
           Clock& clock, Executor& executor, Launcher::Events events);

  /// With `pooled` and `pauses` as its policy and its executor make them.
  const Capacity& capacity() const { return launcher_.capacity(); }

  void add(Ticket ticket, const TaskTerms& terms);
  /// One that runs already, whether or not there is room for it.
  void add_running(Ticket ticket, const TaskTerms& terms, const TaskProgress& progress);
  void amend(const Amend& amend);
  /// A running task keeps its cores until its exit.
  void remove_waiting(Ticket ticket);
  /// It is paused no more, and no replica starts while another is on its way out, since it may need
  /// that one's place.
  void on_stopping(Ticket ticket);
  /// Sets the usage's `service` and `paused`, and takes the latter off its `wall`.
  void on_exit(Ticket ticket, bool succeeded, Usage& usage);
  void on_notice(const Notice& notice);
  /// The settings have other classes now. `new_ids` has the new place of each of the old ones.
  void reclassify(const std::vector<ClassId>& new_ids, std::unique_ptr<Sharing> sharing);
  /// Starts, pauses and resumes what should be.
  void rebalance();

  bool is_paused(Ticket ticket) const;
  Duration ran(Ticket ticket) const { return tasks_.at(ticket).ran_until(clock_.now()); }
  /// Whether several tasks wait for each core, and are short enough to have been sent ahead.
  bool is_stocked() const;
  /// Whether the replicas leave enough memory and GPUs for it ever to start.
  bool fits_beside_replicas(const Needs& needs) const;
  /// The mean time of a job of the class with a core for each thread; 0 while unknown.
  Duration service(std::size_t job_class) const { return load_.classes[job_class].service; }
  double share(std::size_t job_class) const { return cores_->share(job_class); }
  double price() const { return price_.value(); }

  void save(Learned& learned) const;
  void load(Learned& learned);

 private:
  QueuedTask& enter(Ticket ticket, const TaskTerms& terms);
  /// The same, after the price has learned from each.
  Launcher::Events priced(Launcher::Events events);
  void make_scheduler();
  std::size_t replica_lane() const { return cores_->lanes().size(); }
  bool start_replicas();
  void apportion();

  const AgentSettings& settings_;
  std::unique_ptr<Sharing> sharing_;
  Clock& clock_;
  Executor& executor_;
  Launcher launcher_;
  std::unique_ptr<CoreScheduler> cores_;

  std::unordered_map<Ticket, QueuedTask> tasks_;
  std::uint64_t arrivals_ = 0;
  /// By arrival. They start before any job, and run in a lane after the jobs' lanes.
  std::map<std::uint64_t, QueuedTask*> replicas_;
  std::vector<Average> service_;
  Load load_;
  CorePrice price_{settings_.policy.frozen};
  Alarm review_{clock_, [this] { rebalance(); }};
};

}  // namespace gridq
