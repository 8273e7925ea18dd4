// The executor of a simulated resource: jobs are SimGrid executions, and shares their priorities.
#pragma once

#include <simgrid/forward.h>

#include <map>

#include "agents/config/grid_config.hpp"
#include "resource/memory_shortage.hpp"
#include "resource/resource.hpp"
#include "sim/runtime/calendar.hpp"
#include "sim/runtime/program.hpp"
#include "sim/runtime/shared_inputs.hpp"
#include "sim/runtime/workers.hpp"

namespace gridq::sim {

class Cpu final : public Executor {
 public:
  /// They hear what the attempt's broker does not.
  struct Events {
    std::function<void(AgentId broker, Ticket)> on_start;
    std::function<void(AgentId broker, Ticket, double share_left)> on_checkpoint;
  };

  Cpu(simgrid::s4u::Host& host, const AgentConfig& config,
      const std::vector<WorkloadConfig>& workloads, Calendar& calendar, Workers& workers,
      Events events);
  ~Cpu() override;

  void attach(Resource& resource) { resource_ = &resource; }
  /// Ends all jobs without a word, as a host that fails does.
  void crash();
  void set_failure_rate(double share) { failure_rate_ = share; }

  /// Brings the totals up to now. Call it before the host's speed changes.
  void account();
  Duration busy_core_time() const { return busy_core_time_; }
  Work work_done() const { return work_done_; }
  bool busy() const { return !running_.empty(); }

  void prepare(Ticket ticket, const Dispatch& dispatch) override;
  void start(Ticket ticket, std::size_t lane, std::span<const std::uint32_t> gpus) override;
  void stop(Ticket ticket) override;
  void set_suspended(Ticket ticket, bool suspended) override;
  void move(Ticket ticket, std::size_t lane) override;
  void apportion(std::span<const Allotment> lanes) override;

  Payload read(Ticket /*ticket*/, Bytes /*offset*/, Bytes size) override { return {.size = size}; }
  void append(Ticket /*ticket*/, const Payload& /*payload*/) override {}
  std::optional<std::vector<std::uint32_t>> wanted_files(Ticket ticket) override {
    return cache_.wanted_by(ticket);
  }
  bool store_input(Ticket ticket) override;
  void discard(Ticket ticket) override;

 private:
  struct Job;
  struct Idler;

  Speed speed() const;
  void execute(const std::shared_ptr<Job>& job);
  void call_worker(const std::shared_ptr<Job>& job);
  void watch_time_limit(const std::shared_ptr<Job>& job);
  void report_exit(Job& job);
  void settle_input(Ticket ticket, bool has_input);
  void guard_memory();
  void update_priority(Job& job) const;

  simgrid::s4u::Host& host_;
  const AgentConfig& config_;
  const std::vector<WorkloadConfig>& workloads_;
  Calendar& calendar_;
  Workers& workers_;
  Events events_;
  SharedInputs cache_{config_.cache};
  Resource* resource_ = nullptr;
  double failure_rate_ = 0;
  std::map<Ticket, std::shared_ptr<Job>> jobs_;
  std::map<Ticket, Job*> running_;
  /// Of one thread in each lane.
  std::vector<double> priorities_;
  bool moved_ = false;
  /// Some task here has said what memory it really takes.
  bool has_true_memory_ = false;
  std::unique_ptr<Idler> idler_;

  double busy_cores_ = 0;
  Time accounted_;
  Duration busy_core_time_;
  Work work_done_;
};

}  // namespace gridq::sim
