// Adds to a task's records what the broker, which has no calendar, leaves out: when its attempt
// started and ended, and the attempts before that one.
#pragma once

#include <map>

#include "messages/job.hpp"

namespace gridq::live {

class AttemptTrails {
 public:
  /// Takes up the record of a task that was open when the broker stopped.
  void resume(const TaskRecord& record);
  /// Returns whether an attempt has started or ended with this record.
  bool stamp(TaskRecord& record, double now);
  /// When the attempt that runs started, or 0.
  double started(TaskId task) const;
  /// The number of the task's latest attempt that started and has ended, or 0.
  std::uint32_t last_ended(TaskId task) const;

 private:
  struct Trail {
    bool runs = false;
    double started = 0;
    std::vector<PastAttempt> earlier;
  };

  /// Of the open tasks that have ever started.
  std::map<TaskId, Trail> trails_;
};

}  // namespace gridq::live
