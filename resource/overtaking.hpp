// Gives the cores to the most pressing tasks, whatever their class or broker. A task that finds the
// cores busy with less pressing ones takes them, and those pause until cores are free.
#pragma once

#include "resource/core_scheduler.hpp"

namespace gridq {

class Overtaking final : public CoreScheduler {
 public:
  /// `sharing` has a tactic.
  Overtaking(const Sharing& sharing, std::size_t classes, Clock& clock, Launcher& launcher);

  void add(QueuedTask& task) override { line_.push_back({&task}); }
  void remove(QueuedTask& task) override;
  Time schedule(bool replicas_wait) override;
  const std::vector<Allotment>& lanes() const override { return lanes_; }
  Allocation allocation() const override { return Allocation::provisioning; }
  void describe(Load& load) const override;
  double share(std::size_t job_class) const override;

 private:
  struct Entry {
    QueuedTask* task = nullptr;
    Contender contender;
    Contest::Place place;
  };

  /// What the tasks that were passed over keep from those behind them.
  struct Claims {
    bool memory_and_gpus = false;
    bool cores = false;
  };

  void take_stock();
  void put_in_order();
  void pause_the_excess();
  void give_out_cores(Claims kept);
  bool find_victims(const Entry& entry);
  bool may_start(const Entry& entry, Claims& kept) const;
  void run(const Entry& entry);
  Time next_review() const;

  const Sharing& sharing_;
  Clock& clock_;
  Launcher& launcher_;
  /// The most pressing first, as of the last time that they competed.
  std::vector<Entry> line_;
  Contest contest_;
  std::vector<QueuedTask*> victims_;
  std::uint32_t running_threads_ = 0;
  std::uint32_t started_threads_ = 0;
  std::size_t stalled_ = 0;
  std::vector<Allotment> lanes_;
};

}  // namespace gridq
