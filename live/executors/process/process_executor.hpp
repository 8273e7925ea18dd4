// Runs a resource's jobs as processes of the agent's user. For a job with an image, that process
// is the container runtime's client.
#pragma once

#include "live/executors/live_executor.hpp"
#include "live/executors/process/cpu_sharer.hpp"
#include "live/executors/process/descriptor_budget.hpp"
#include "live/executors/process/gpus.hpp"
#include "live/executors/process/memory_cgroups.hpp"
#include "live/executors/process/memory_guard.hpp"
#include "live/executors/process/process_trees.hpp"
#include "live/executors/temporary_folders.hpp"
#include "live/system/load_gauge.hpp"
#include "live/system/machine.hpp"

namespace gridq::live {

class ProcessExecutor final : public LiveExecutor {
 public:
  explicit ProcessExecutor(const ExecutorContext& context);
  /// Ends all jobs.
  ~ProcessExecutor() override;

  Capacity capacity() const override;
  std::vector<std::string> troubles() const override;
  /// Ends all jobs without reporting them, and starts no more.
  bool shut_down() override;
  bool hand_in_checkpoints() override;
  bool settle() override;
  std::vector<HandedTask> hand_over() override;

  void prepare(Ticket ticket, const Dispatch& dispatch) override;
  bool has_room() override { return !is_settling_ && descriptors_.has_room(); }
  void start(Ticket ticket, std::size_t lane, std::span<const std::uint32_t> gpus) override;
  void stop(Ticket ticket) override;
  void move(Ticket ticket, std::size_t lane) override;
  void apportion(std::span<const Allotment> lanes) override { sharer_.apportion(lanes); }
  std::optional<Reading> measure(Ticket ticket) override;
  void set_suspended(Ticket ticket, bool suspended) override;
  void signal(Ticket ticket, const std::string& name) override;
  void set_time_limit(Ticket ticket, Duration limit) override;
  Bytes resident(Ticket ticket) const override;
  MachineLoad machine_load() override { return gauge_.read(loop().now()); }
  void discard(Ticket ticket) override;

 private:
  struct Job;

  Staging& staging_of(Ticket ticket) const override;
  void on_log_room(Ticket ticket) override;
  void start_placed(Job& job, std::span<const std::uint32_t> gpus);
  void launch(Job& job, std::size_t lane, std::span<const std::uint32_t> gpus);
  void confine(Job& job) const;
  void follow(Job& job);
  void report_exit(Job& job, const Result& result);
  void remove_leftovers() const;
  void adopt_left() override;
  void take_over(HandedTask task);
  void update_pause(Job& job);
  void watch_time_limit(Job& job);
  void kill_for_memory(const MemoryUse& use, Ending ending);
  void judge_memory(Job& job, const ProcessTrees::Exit& exit);
  pid_t start_process(Job& job, std::size_t lane, std::span<const std::uint32_t> gpus) const;
  pid_t start_container(Job& job, std::span<const std::uint32_t> gpus) const;
  /// Those that are the job's own, and not inherited.
  std::vector<std::string> variables_of(const Job& job) const;
  std::vector<pid_t> members_of(Job& job) const;
  std::string marker_of(const Job& job) const;
  void on_gone(Job& job, const ProcessTrees::Exit& exit);
  Ending collect(Job& job, const ProcessTrees::Exit& exit) const;
  void close_pipes_and_folder(Job& job);

  const AgentConfig& agent_;
  /// For jobs' private and temporary folders. It is emptied at the start.
  fs::path work_folder_;
  const Containers* containers_;
  Hardware hardware_;
  std::uint32_t cores_;
  Bytes memory_;
  MemoryCgroups memory_cgroups_{hardware_};
  CpuSharer sharer_;
  /// Starts the variable that marks this resource's processes, whichever agent started them.
  std::string marker_;
  std::string machine_ = machine_id();
  Gpus gpus_;
  DescriptorBudget descriptors_;
  TemporaryFolders temporary_folders_;
  ProcessTrees trees_;
  MemoryGuard guard_;
  LoadGauge gauge_;
  std::unordered_map<Ticket, std::unique_ptr<Job>> jobs_;
  bool shut_down_ = false;
  bool is_settling_ = false;
  /// Until they are adopted.
  std::vector<HandedTask> handed_;
};

}  // namespace gridq::live
