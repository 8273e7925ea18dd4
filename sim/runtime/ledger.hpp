// A simulated broker's journal and cargo. It is in memory, durable at once, and outlives the
// broker.
#pragma once

#include <map>
#include <unordered_map>

#include "broker/broker.hpp"
#include "sim/observer.hpp"

namespace gridq::sim {

class Ledger final : public Journal, public Cargo {
 public:
  /// The outcome has all but the positions of its agents.
  using OnOutcome = std::function<void(JobOutcome, const std::string& resource)>;

  Ledger(Clock& clock, OnOutcome on_outcome) : clock_(clock), on_outcome_(std::move(on_outcome)) {}

  /// While the broker is down, the job waits for it, and its time runs.
  void submit(const WorkloadConfig& workload, const Arrival& arrival);
  /// Hands a broker that has just started all open jobs. Null stands for one that is down.
  void attach(Broker* broker);
  /// Counts the open jobs as failed, when nothing more can happen to them.
  void fail_open_jobs();
  bool has_open_jobs() const { return !open_.empty(); }
  /// The true time, which the broker hears of only later.
  void note_start(Ticket ticket);

  std::uint64_t id() const override { return 1; }
  void record(const TaskRecord& record) override;
  void close(JobId /*job*/, bool /*succeeded*/) override {}
  /// Simulated jobs have no dependencies.
  bool succeeded(JobId /*job*/) const override { return true; }
  void when_durable(std::function<void()> then) override {
    clock_.at(clock_.now(), std::move(then));
  }

  void open(Ticket ticket, TaskId task) override { jobs_by_ticket_[ticket] = task.job; }
  Packed pack(Ticket ticket) override;
  std::optional<std::string> deliver(Ticket /*ticket*/, bool /*succeeded*/) override { return {}; }
  Payload read(Ticket /*ticket*/, Bytes /*offset*/, Bytes size) override { return {.size = size}; }
  void append(Ticket /*ticket*/, const Payload& /*payload*/) override {}
  void discard(Ticket ticket) override { jobs_by_ticket_.erase(ticket); }

 private:
  struct Entry {
    const WorkloadConfig* workload = nullptr;
    Arrival arrival;
    std::optional<TaskRecord> record;
    std::optional<Time> started;
  };

  void hand_over(JobId id, const Entry& entry);

  Clock& clock_;
  OnOutcome on_outcome_;
  Broker* broker_ = nullptr;
  std::uint64_t last_id_ = 0;
  std::map<JobId, Entry> open_;
  std::unordered_map<Ticket, JobId> jobs_by_ticket_;
};

}  // namespace gridq::sim
