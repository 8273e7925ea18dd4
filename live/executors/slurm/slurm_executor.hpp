// Runs a resource's jobs in a Slurm partition. They outlive the agent, and the next one finds them
// in their folders.
#pragma once

#include <set>

#include "live/slurm/controller.hpp"
#include "resource/resource.hpp"

namespace gridq::live::slurm {

class SlurmExecutor final : public Executor {
 public:
  SlurmExecutor(Loop& loop, Setup setup);
  ~SlurmExecutor() override;

  /// Also hands the resource the attempts that earlier agents left.
  void attach(Resource& resource);

  void prepare(Ticket ticket, const Dispatch& dispatch) override;
  void start(Ticket ticket, std::size_t lane, std::span<const std::uint32_t> gpus) override;
  bool has_own_queue() const override { return true; }
  bool withdraw(Ticket ticket) override;
  void stop(Ticket ticket) override;
  /// Slurm gives each job its own CPUs, so classes have no shares to hold.
  void move(Ticket /*ticket*/, std::size_t /*lane*/) override {}
  void apportion(std::span<const Allotment> /*lanes*/) override {}

  Payload read(Ticket ticket, Bytes offset, Bytes size) override;
  void append(Ticket ticket, const Payload& payload) override;
  void discard(Ticket ticket) override;

 private:
  struct Task;

  Task& add(const Dispatch& dispatch);
  void adopt(const TaskFolder& folder, Dispatch order);
  void submit(Task& task);
  void on_slot(Task& task, const Slot& slot);
  void on_listing(const Listing& listing);
  void cancel_strays(const Listing& listing);
  void watch(Task& task);
  void read_report(Task& task);
  void judge(Task& task, const ListedJob* job);
  void on_unclaimed(Task& task, const ListedJob* job);
  void fail_launch(Task& task, const std::string& problem);
  void finish(Task& task, Ending ending);
  /// Null unless Slurm has been asked to run it, and it has not finished.
  Task* submitted(Ticket ticket);

  Loop& loop_;
  Setup setup_;
  Resource* resource_ = nullptr;
  std::map<Ticket, std::unique_ptr<Task>> tasks_;
  /// Their jobs have reported, and are ending by themselves.
  std::set<Slot> ending_;
  Controller controller_;
};

}  // namespace gridq::live::slurm
