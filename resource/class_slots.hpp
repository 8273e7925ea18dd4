// For sharing policies that divide the cores among classes: `static`, `none`, reservations and
// plugins. Each class runs as many threads as there are cores, in a lane that has its share.
#pragma once

#include <map>

#include "resource/core_scheduler.hpp"

namespace gridq {

class ClassSlots final : public CoreScheduler {
 public:
  /// `load` has each class's mean service, and is kept up to date by its owner.
  ClassSlots(Allocation allocation, Sharing& sharing, Load& load, Clock& clock, Launcher& launcher);

  void add(QueuedTask& task) override;
  void remove(QueuedTask& task) override;
  Time schedule(bool replicas_wait) override;
  const std::vector<Allotment>& lanes() const override { return allotments_; }
  Allocation allocation() const override { return allocation_; }
  void describe(Load& load) const override;
  double share(std::size_t job_class) const override { return shares_[job_class]; }

 private:
  using Turn = std::pair<Time, std::uint64_t>;
  using Line = std::map<Turn, QueuedTask*>;

  struct Lane {
    Line waiting;
    Line running;
    /// The time that a thread running here from the start would have had a core. Counting time and
    /// not CPU seconds lets the slowdown from outside load show in the service.
    Duration progress;
  };

  /// Each class has its own slots in the spare lane, so a long job there holds up no other class.
  struct Demoted {
    Line waiting;
    std::uint32_t threads = 0;
  };

  std::size_t spare_lane() const { return lanes_.size() - 1; }
  std::size_t lane_of(const QueuedTask& task) const;
  Turn turn_of(const QueuedTask& task) const;
  Line& line_of(const QueuedTask& task);
  void advance();
  void enter(QueuedTask& task);
  void leave(QueuedTask& task);
  Duration expected_service(const QueuedTask& task) const;
  bool is_hopeless(const QueuedTask& task, Duration attained) const;
  Time demote_hopeless(std::size_t lane);
  bool has_slot(const QueuedTask& task) const;
  QueuedTask* first_with_a_slot(const std::optional<Turn>& blocked) const;
  void start_what_fits(bool replicas_wait);

  Sharing& sharing_;
  Sharing::Order order_;
  Allocation allocation_;
  Load& load_;
  Clock& clock_;
  Launcher& launcher_;
  std::uint32_t cores_;
  std::vector<Lane> lanes_;
  std::vector<Demoted> demoted_;
  std::vector<Allotment> allotments_;
  Shares shares_;
  std::size_t tasks_ = 0;
  Time advanced_;
};

}  // namespace gridq
