// Forgets the jobs that have passed their retention, and gives their disk and memory back. It works
// in small slices and leaves files to the disk threads, so that the broker keeps answering while a
// huge array goes.
#pragma once

#include "agents/config/grid_config.hpp"
#include "live/broker/job_files.hpp"

namespace gridq::live {

class Pruner {
 public:
  Pruner(Clock& clock, Store& store, const JobFiles& files, Retention retention);

  void on_job_closed();
  void on_pruned(std::function<void(JobId)> action) { on_pruned_ = std::move(action); }

 private:
  void remove_abandoned_uploads() const;
  bool is_held(const std::string& folder) const;
  void step();
  /// Each returns whether it found work.
  bool condemn_overdue();
  bool remove_remains();
  bool shrink_file();
  bool remove_rows_of(JobId job, std::size_t& budget);

  Clock& clock_;
  Store& store_;
  const JobFiles& files_;
  Retention retention_;
  std::function<void(JobId)> on_pruned_ = [](JobId /*job*/) {};
  std::uint64_t closed_jobs_ = 0;
  bool awaits_commit_ = false;
  bool awaits_disk_ = false;
  DiskQueue queue_{files_.disk()};
  Alarm step_{clock_, [this] { step(); }};
  Alarm oldest_expires_{clock_, [this] { step(); }};
};

}  // namespace gridq::live
