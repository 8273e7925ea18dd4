// The live broker's journal. Writes gather in one transaction, which is committed and synced at
// most once every few milliseconds.
#pragma once

#include "broker/broker.hpp"
#include "live/desk/database.hpp"
#include "messages/client.hpp"

namespace gridq::live {

/// What the operator has decided about an agent or a client.
struct Peer {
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

  SqliteJournal(Clock& clock, const std::filesystem::path& file);

  /// Hands over the jobs that were open when the broker last stopped.
  void replay(const std::function<void(ResumedJob)>& resume);
  void on_commit(std::function<void()> action) { on_commit_ = std::move(action); }
  void commit();

  std::uint64_t id() const override { return id_; }
  void record(const TaskRecord& record) override;
  void close(JobId job, bool succeeded) override;
  bool succeeded(JobId job) const override;
  void when_durable(std::function<void()> then) override;

  /// Gives the job its id.
  JobId add(const std::string& token, JobInfo info, const Order& order);
  std::optional<JobId> job_with(const std::string& token) const;
  Order order(JobId job) const;
  /// While a job is open, its tasks without an outcome count as waiting.
  std::optional<JobInfo> info(JobId job) const;
  Found find(const Find& find, const std::string& user) const;
  /// The rows that overlap the tasks, cut to them, in order, for as long as `visit` returns true.
  void each_record(const Target& target, const std::function<bool(TaskRecord)>& visit);
  /// Since this broker started.
  ClassTotals totals(ClassId job_class) { return totals_[job_class]; }

  std::vector<Peer> peers() const;
  void save(const Peer& peer);

 private:
  struct OpenJob {
    ClassId job_class{};
    Counts counts;
  };

  void begin();
  void write_records();
  JobInfo info_from(JobId job, const std::string& blob) const;

  Clock& clock_;
  Database database_;
  std::uint64_t id_ = 0;
  std::map<JobId, OpenJob> open_;
  std::map<ClassId, ClassTotals> totals_;
  /// A short task is placed, started and ended within a commit or two; only its last state is
  /// written.
  std::map<TaskId, TaskRecord> unwritten_;
  std::vector<std::function<void()>> waiting_;
  std::function<void()> on_commit_ = [] {};
  Time committed_;
  Alarm commit_{clock_, [this] { commit(); }};
};

}  // namespace gridq::live
