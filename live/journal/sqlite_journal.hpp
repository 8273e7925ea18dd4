// The live broker's journal: its jobs, their tasks' records, and its peers.
#pragma once

#include "broker/broker.hpp"
#include "live/journal/attempt_trails.hpp"
#include "live/journal/job_listener.hpp"
#include "live/journal/store.hpp"
#include "messages/client.hpp"

namespace gridq::live {

/// What the operator has decided about an agent or a client.
struct Admission {
  std::string name;
  Role role{};
  std::string key;
  /// It is known from an invitation, and not from the config.
  bool invited = false;
  bool revoked = false;
  bool drained = false;
};

class SqliteJournal final : public Journal {
 public:
  struct ClassTotals {
    Counts outcomes;
    Duration cpu;
  };

  explicit SqliteJournal(Store& store);

  Store& store() const { return store_; }

  /// Hands over the jobs that were open when the broker last stopped, each in the class that
  /// has its class's name now.
  void replay(const Classes& classes, const std::function<void(ResumedJob)>& resume);
  void on_close(std::function<void()> action) { on_close_ = std::move(action); }
  void add_listener(JobListener& listener) { listeners_.push_back(&listener); }
  const AttemptTrails& trails() const { return trails_; }

  std::uint64_t opening() const override { return opening_; }
  void record(const TaskRecord& record) override;
  void close(JobId job, bool succeeded) override;
  bool succeeded(JobId job) const override;
  std::vector<TaskRange> unsuccessful(JobId job) override;
  void when_durable(std::function<void()> then) override { store_.when_durable(std::move(then)); }

  /// Gives the job its id. If the next commit fails there is no such job; otherwise `accepted`
  /// follows, and only then may anything be recorded of it.
  JobId add(const std::string& token, JobInfo info, const Order& order,
            std::function<void(JobId)> accepted);
  /// For a job of the broker's own, which is never refused and counts in no class.
  JobId add_own(JobInfo info, const Order& order);
  /// Of a job that is open.
  void revise(JobId job, const JobTerms& terms);
  /// Tells it from other journals, but not from its own copies.
  std::uint64_t id() const { return id_; }
  /// The highest id ever given.
  JobId last_job() const;
  /// No later job gets an id up to this one.
  void skip_to(JobId last);
  std::size_t open_jobs() const { return open_.size(); }
  std::optional<JobId> job_with(const std::string& token) const;
  Order order(JobId job) const;
  /// While a job is open, its tasks without an outcome count as waiting.
  std::optional<JobInfo> info(JobId job) const;
  Found find(const Find& find, const std::string& user) const;
  /// The rows that overlap the tasks, cut to them, in order, for as long as `visit` returns true.
  void each_record(const Target& target, const std::function<bool(TaskRecord)>& visit);
  /// Since this broker started.
  ClassTotals totals(ClassId job_class) { return totals_[job_class]; }

  std::vector<Admission> peers() const;
  void save(const Admission& peer);

 private:
  struct OpenJob {
    std::optional<ClassId> job_class;
    Counts counts;
    double cost = 0;
  };

  Duration age_of(const JobInfo& job) const;
  void write_records();
  JobInfo info_from(JobId job, JobInfo stored) const;

  Store& store_;
  std::uint64_t id_ = 0;
  std::uint64_t opening_;
  std::map<JobId, OpenJob> open_;
  std::map<ClassId, ClassTotals> totals_;
  /// A short task is placed, started and ended within a commit or two; only its last state is
  /// written.
  std::map<TaskId, TaskRecord> unwritten_;
  AttemptTrails trails_;
  std::vector<JobListener*> listeners_;
  std::function<void()> on_close_ = [] {};
};

}  // namespace gridq::live
