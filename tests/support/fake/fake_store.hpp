// A broker's journal and files in memory. A crash loses what was not yet durable.
#pragma once

#include <map>

#include "broker/broker.hpp"

namespace gridq::testing {

class FakeStore final : public Journal, public AttemptFiles {
 public:
  struct Submission {
    JobTerms terms;
    std::string input;
    Time time;
    bool durable = true;
    std::string command;
  };

  struct Contents {
    std::map<TaskId, TaskRecord> tasks;
    std::map<JobId, bool> closed;
    std::map<JobId, JobTerms> revised;
  };

  struct Backup {
    std::map<JobId, Submission> jobs;
    std::uint64_t last_job = 0;
    Contents contents;
  };

  explicit FakeStore(Clock& clock) : clock_(clock) {}

  /// Writes a job, durably at once.
  JobId add(const JobTerms& terms, std::string input);
  /// Writes a job that a crash can still undo.
  JobId add_own(const JobTerms& terms);
  /// Writes a job that a crash or a stalled disk undoes until it is durable.
  JobId offer(const JobTerms& terms, std::string input);
  void set_command(JobId job, std::string command) { jobs_.at(job).command = std::move(command); }
  void revise(JobId job, const JobTerms& terms);
  /// While the disk is stalled, nothing becomes durable.
  void set_stalled(bool stalled);
  /// Forgets what was not durable, and returns the jobs that are then open.
  std::vector<ResumedJob> recover();
  /// Of what is durable.
  Backup backup() const;
  /// While the broker is down. The ids of later jobs are given again.
  void restore(const Backup& backup);

  /// What was last recorded, durable or not.
  TaskRecord task(JobId job, std::uint32_t task = 0) const;
  bool has(JobId job) const { return jobs_.contains(job); }
  bool closed(JobId job) const { return written_.closed.contains(job); }
  /// Of the task's attempt that last delivered.
  const std::string& output(JobId job, std::uint32_t task = 0) const {
    return outputs_.at({job, task});
  }
  std::size_t open_attempts() const { return attempts_.size(); }

  /// What `pack` and `deliver` complain of, if anything.
  std::string pack_problem;
  std::optional<std::string> deliver_problem;

  /// Gets each outcome once it may be told.
  std::function<void(const TaskRecord&)> on_outcome;
  /// Deliberate defects.
  bool acknowledges_early = false;
  bool forgets_outcomes = false;
  bool repeats_openings = false;
  bool forgets_revisions = false;

  std::uint64_t opening() const override { return repeats_openings ? 1 : openings_; }
  void record(const TaskRecord& record) override;
  void close(JobId job, bool succeeded) override;
  bool succeeded(JobId job) const override { return !has(job) || written_.closed.at(job); }
  std::vector<TaskRange> unsuccessful(JobId job) override;
  void when_durable(std::function<void()> then) override;

  void open(Ticket ticket, TaskId task) override { attempts_[ticket] = {task}; }
  Packed pack(Ticket ticket) override;
  std::optional<std::string> deliver(Ticket ticket, bool succeeded) override;
  Payload read(Ticket ticket, Bytes offset, Bytes size) override;
  void append(Ticket ticket, const Payload& payload) override;
  void discard(Ticket ticket) override { attempts_.erase(ticket); }

 private:
  struct Spooled {
    TaskId task;
    std::string output;
  };

  ResumedJob resumed(JobId id, const Submission& submission) const;
  void drop_offers();
  void request_sync();
  void sync();

  Clock& clock_;
  std::map<JobId, Submission> jobs_;
  std::uint64_t last_job_ = 0;
  std::uint64_t openings_ = 0;
  std::vector<JobId> offered_;
  Contents written_;
  Contents durable_;
  std::vector<std::function<void()>> waiting_;
  bool stalled_ = false;
  bool sync_requested_ = false;
  std::map<Ticket, Spooled> attempts_;
  std::map<TaskId, std::string> outputs_;
};

}  // namespace gridq::testing
