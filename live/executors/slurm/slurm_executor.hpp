// Runs a resource's jobs in a Slurm partition. They outlive the agent, and the next one finds them
// in their folders.
#pragma once

#include <set>

#include "live/executors/live_executor.hpp"
#include "live/executors/slurm/controller.hpp"

namespace gridq::live::slurm {

class SlurmExecutor final : public LiveExecutor {
 public:
  explicit SlurmExecutor(const ExecutorContext& context);
  ~SlurmExecutor() override;

  Capacity capacity() const override { return setup_.capacity; }
  bool shut_down() override { return false; }

  void prepare(Ticket ticket, const Dispatch& dispatch) override;
  void start(Ticket ticket, std::size_t lane, std::span<const std::uint32_t> gpus) override;
  bool has_own_queue() const override { return true; }
  bool withdraw(Ticket ticket) override;
  void stop(Ticket ticket) override;
  /// Slurm gives each job its own CPUs, so classes have no shares to hold.
  void move(Ticket /*ticket*/, std::size_t /*lane*/) override {}
  void apportion(std::span<const Allotment> /*lanes*/) override {}
  void discard(Ticket ticket) override;

 private:
  struct Task;

  Staging& staging_of(Ticket ticket) const override;
  void adopt_left() override;
  Task& add(const Dispatch& dispatch);
  void adopt(const TaskFolder& folder, Dispatch order);
  void submit(Task& task);
  void on_slot(Task& task, const Slot& slot);
  void on_listing(const Listing& listing);
  void on_held_back(const std::string& problem);
  void cancel_strays(const Listing& listing);
  void watch(Task& task);
  void read_report(Task& task);
  void judge(Task& task, const ListedJob* job);
  void on_unended(Task& task, const ListedJob& job);
  void on_unclaimed(Task& task, const ListedJob* job);
  void fail_launch(Task& task, const std::string& problem);
  void finish(Task& task, Ending ending);
  /// Null unless Slurm has been asked to run it, and it has not finished.
  Task* submitted(Ticket ticket);

  Setup setup_;
  std::map<Ticket, std::unique_ptr<Task>> tasks_;
  /// Their jobs have reported, and are ending by themselves.
  std::set<Slot> ending_;
  Controller controller_;
};

}  // namespace gridq::live::slurm
