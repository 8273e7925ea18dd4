// One piece of disk work at a time, tried again for as long as its failure can pass.
#pragma once

#include "live/files/disk_errors.hpp"
#include "live/system/disk_threads.hpp"

namespace gridq::live {

class PatientWork {
 public:
  using Then = std::function<void(const std::optional<DiskFailure>&)>;

  /// `on_trouble` follows each try in vain. Nothing is called once this is gone.
  PatientWork(DiskQueue queue, std::function<void()> on_trouble)
      : queue_(std::move(queue)), on_trouble_(std::move(on_trouble)) {}
  PatientWork(const PatientWork&) = delete;
  PatientWork& operator=(const PatientWork&) = delete;

  /// Only while it is not busy.
  void run(DiskQueue::Work work, Then then);
  bool busy() const { return static_cast<bool>(then_); }
  /// Why the work waits, while it does.
  const std::string& trouble() const { return trouble_; }

 private:
  void try_work();
  void on_tried(const std::exception_ptr& error);

  DiskQueue queue_;
  std::function<void()> on_trouble_;
  DiskQueue::Work work_;
  Then then_;
  std::string trouble_;
  Duration pause_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
  Timers timers_{queue_.loop()};
};

}  // namespace gridq::live
