// A simulated broker's journal and files. It is in memory, durable at once, and outlives the
// broker.
#pragma once

#include <map>
#include <unordered_map>

#include "broker/broker.hpp"
#include "sim/observer.hpp"

namespace gridq::sim {

class MemoryJournal final : public Journal, public AttemptFiles, public HistoryLog {
 public:
  /// The outcome has all but the positions of its agents.
  using OnOutcome = std::function<void(JobOutcome, const std::string& resource)>;

  /// `history` may be null. With `remembers`, a broker that restarts is told of the latest tasks.
  MemoryJournal(Clock& clock, OnOutcome on_outcome, HistoryLog* history, bool remembers)
      : clock_(clock),
        on_outcome_(std::move(on_outcome)),
        history_(history),
        remembers_(remembers) {}

  /// While the broker is down, the job waits for it, and its time runs. Without a speed, no
  /// resource could ever run it, and it is rejected.
  JobId submit(const WorkloadConfig& workload, const Arrival& arrival,
               std::optional<Speed> best_speed);
  /// Hands a broker that has just started all open jobs. Null stands for one that is down.
  void attach(Broker* broker);
  /// Counts the open jobs as failed, when nothing more can happen to them.
  void fail_open_jobs();
  bool has_open_jobs() const { return !open_.empty(); }
  bool wants_history() const { return history_ != nullptr || remembers_; }
  /// The true time, which the broker hears of only later.
  void note_start(Ticket ticket);
  /// The attempt ends with this share of its work left, and hands in a checkpoint.
  void note_checkpoint(Ticket ticket, double share_left);

  std::uint64_t opening() const override { return 1; }
  void record(const TaskRecord& record) override;
  void close(JobId job, bool succeeded) override;
  bool succeeded(JobId job) const override { return succeeded_[static_cast<std::size_t>(job) - 1]; }
  std::vector<TaskRange> unsuccessful(JobId job) override;
  void when_durable(std::function<void()> then) override {
    clock_.at(clock_.now(), std::move(then));
  }

  void open(Ticket ticket, TaskId task) override { tasks_by_ticket_[ticket] = task; }
  std::optional<Bytes> data_size(TaskId task) override;
  bool list_input(Ticket ticket, std::uint8_t stream_version, Bytes cache) override;
  Packed pack(Ticket ticket) override;
  Bytes narrow_input(const Wanted& wanted) override;
  std::vector<KeyedFile> take_large_files(Ticket ticket) override;
  std::vector<std::uint64_t> input_keys(TaskId task) override;
  std::optional<std::string> deliver(Ticket ticket, bool succeeded) override;
  Payload read(Ticket /*ticket*/, Bytes /*offset*/, Bytes size) override { return {.size = size}; }
  void append(Ticket /*ticket*/, const Payload& /*payload*/) override {}
  void discard(Ticket ticket) override { tasks_by_ticket_.erase(ticket); }

  void add(HistoryRecord record) override;

 private:
  struct Tried {
    TaskRecord record;
    std::optional<Time> started;
    /// Of its work, as of its last delivered checkpoint, and as of the one on its way.
    double share_left = 1;
    double share_left_next = 1;
    bool is_cacheable = false;
  };

  struct Entry {
    const WorkloadConfig* workload = nullptr;
    Arrival arrival;
    Speed best_speed;
    /// The open tasks: those that were never placed, and the others.
    TaskSet fresh;
    std::map<std::uint32_t, Tried> tried;
    bool all_succeeded = true;
    double spent = 0;
  };

  void hand_over(JobId id, const Entry& entry);
  Tried& tried_in(Ticket ticket);
  void conclude(const Entry& entry, const TaskRecord& record, std::uint32_t task);

  Clock& clock_;
  OnOutcome on_outcome_;
  HistoryLog* history_;
  bool remembers_;
  Broker* broker_ = nullptr;
  std::map<JobId, Entry> open_;
  /// Of every job so far.
  std::vector<bool> succeeded_;
  std::map<JobId, TaskSet> unsuccessful_;
  std::unordered_map<Ticket, TaskId> tasks_by_ticket_;
  std::deque<HistoryRecord> remembered_;
};

}  // namespace gridq::sim
