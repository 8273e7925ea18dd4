// Workers that each run in an allocation of Slurm's.
#pragma once

#include <deque>
#include <map>

#include "agents/alarm.hpp"
#include "live/executors/slurm/call.hpp"
#include "live/pools/provider.hpp"

namespace gridq::live {

/// One command runs at a time, so a listing is never older than a submission before it.
class SlurmProvider final : public Provider {
 public:
  /// If the nodes see the workers' files, they write their logs there.
  SlurmProvider(Loop& loop, AgentConfig worker, bool shares_files, Events events);

  void start(const LiveWorker& worker) override;
  void follow(const LiveWorker& worker) override;
  void stop(const LiveWorker& worker, bool was_told) override;

 private:
  struct Allocation {
    LiveWorker worker;
    bool is_unwanted = false;
    /// An sbatch whose answer was lost may still take effect.
    unsigned times_unlisted = 0;
  };

  void proceed();
  void call(const slurm::Words& command, std::function<void(const slurm::Answer&)> on_answer);
  void submit(const LiveWorker& worker);
  void on_listed(const slurm::Answer& answer);
  void list_within(Duration delay);

  Loop& loop_;
  AgentConfig worker_;
  bool shares_files_;
  Events events_;
  std::map<std::uint64_t, Allocation> allocations_;
  std::deque<std::uint64_t> to_submit_;
  slurm::Words to_cancel_;
  Time listing_due_ = never;
  std::optional<slurm::Call> call_;
  Alarm turn_{loop_, [this] { proceed(); }};
};

}  // namespace gridq::live
