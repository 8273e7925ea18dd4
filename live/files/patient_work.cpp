#include "live/files/patient_work.hpp"

#include <algorithm>

namespace gridq::live {

void PatientWork::run(DiskQueue::Work work, Then then) {
  work_ = std::move(work);
  then_ = std::move(then);
  pause_ = {};
  try_work();
}

void PatientWork::try_work() {
  queue_.run(work_, [this, alive = std::weak_ptr{alive_}](const std::exception_ptr& error) {
    if (!alive.expired()) {
      on_tried(error);
    }
  });
}

void PatientWork::on_tried(const std::exception_ptr& error) {
  const auto failure = error ? std::optional{DiskFailure::of(error)} : std::nullopt;
  if (failure && failure->remedy == DiskFailure::Remedy::wait) {
    trouble_ = failure->message;
    pause_ = std::clamp(pause_ * 2, Duration{0.05}, Duration{2});
    timers_.after(pause_, [this] { try_work(); });
    on_trouble_();
    return;
  }
  trouble_.clear();
  work_ = {};
  std::exchange(then_, {})(failure);
}

}  // namespace gridq::live
