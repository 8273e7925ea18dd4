// The changes that `gridq events` streams. Each is stored in the transaction of the change itself,
// so a reader can go on from its last one after any crash.
#pragma once

#include <deque>

#include "live/journal/job_listener.hpp"
#include "live/journal/store.hpp"

namespace gridq::live {

class EventLog final : public JobListener {
 public:
  explicit EventLog(Store& store);

  /// Gives it its number and its time.
  void add(Event event);
  /// Without the jobs.
  EventPage read(const ReadEvents& request);
  /// The events with which the latest attempts ended, oldest first.
  const std::deque<Event>& latest_attempts() const { return latest_attempts_; }

  void on_offered(JobId job) override;
  void on_record(const TaskRecord& record, bool turns) override;
  void on_closed(const JobInfo& job) override;

 private:
  void write_pending();
  void note_attempt(const Event& event);

  Store& store_;
  std::uint64_t last_ = 0;
  std::uint64_t trimmed_at_ = 0;
  EventBatch pending_;
  std::deque<Event> latest_attempts_;
};

}  // namespace gridq::live
