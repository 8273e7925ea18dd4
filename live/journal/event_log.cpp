#include "live/journal/event_log.hpp"

#include "live/system/machine.hpp"

namespace gridq::live {
namespace {

constexpr std::uint64_t events_kept = 100'000;
constexpr std::uint64_t events_between_trims = 1000;
constexpr std::size_t events_per_row = 250;
constexpr std::size_t events_per_page = 1000;
constexpr std::size_t attempts_remembered = 600;

TaskState worst_state_of(const Counts& counts) {
  if (counts.failed > 0) {
    return TaskState::failed;
  }
  if (counts.expired > 0) {
    return TaskState::expired;
  }
  return counts.cancelled > 0 ? TaskState::cancelled : TaskState::completed;
}

}  // namespace

EventLog::EventLog(Store& store) : store_(store) {
  for (auto rows = store_.query("SELECT last, batch FROM events WHERE last + ? > (SELECT max(last) "
                                "FROM events) ORDER BY last",
                                4 * attempts_remembered);
       rows.next();) {
    last_ = rows.number(0);
    for (const Event& event : rows.decoded<EventBatch>(1).events) {
      note_attempt(event);
    }
  }
  store_.before_commit([this] { write_pending(); });
}

void EventLog::note_attempt(const Event& event) {
  if (event.started > 0) {
    latest_attempts_.push_back(event);
  }
  if (latest_attempts_.size() > attempts_remembered) {
    latest_attempts_.pop_front();
  }
}

void EventLog::add(Event event) {
  store_.begin();
  event.number = ++last_;
  event.time = wall_clock();
  note_attempt(event);
  pending_.events.push_back(std::move(event));
  if (pending_.events.size() == events_per_row) {
    write_pending();
  }
}

void EventLog::write_pending() {
  if (pending_.events.empty()) {
    return;
  }
  const Event& latest = pending_.events.back();
  store_.write("INSERT INTO events VALUES (?, ?, ?)", latest.number, latest.time,
               Blob{encode(pending_)});
  pending_.events.clear();
  if (last_ > std::max(trimmed_at_ + events_between_trims, events_kept)) {
    trimmed_at_ = last_;
    store_.write("DELETE FROM events WHERE last <= ?", last_ - events_kept);
  }
}

/// It has a row of its own, which a failed commit undoes along with the job.
void EventLog::on_offered(JobId job) {
  write_pending();
  const Event event{.number = ++last_, .time = wall_clock(), .job = job};
  store_.offer("INSERT INTO events VALUES (?, ?, ?)", event.number, event.time,
               Blob{encode(EventBatch{{event}})});
}

void EventLog::on_record(const TaskRecord& record, bool turns) {
  if (!turns && !is_final(record.state)) {
    return;
  }
  Event event{.kind = Event::Kind::task_started,
              .job = record.job,
              .tasks = record.tasks,
              .state = record.state,
              .late = record.late,
              .attempt = record.tries.starts,
              .resource = record.resource,
              .ending = record.ending};
  if (is_final(record.state)) {
    event.kind = Event::Kind::task_ended;
    event.started = record.started;
  } else if (!record.under_way) {
    event.kind = Event::Kind::task_requeued;
    event.started = record.earlier.back().started;
  }
  add(std::move(event));
}

void EventLog::on_closed(const JobInfo& job) {
  add({.kind = Event::Kind::ended,
       .job = job.id,
       .state = worst_state_of(job.counts),
       .late = job.counts.late > 0});
}

EventPage EventLog::read(const ReadEvents& request) {
  // A number from the future is of another journal, or of this one before it was restored.
  if (request.from_now || request.after >= last_) {
    return {.last = last_, .missed = !request.from_now && request.after > last_};
  }
  write_pending();
  EventPage page{.last = request.after};
  for (auto rows =
           store_.query("SELECT batch FROM events WHERE last > ? ORDER BY last", request.after);
       page.events.size() < events_per_page && rows.next();) {
    for (Event& event : rows.decoded<EventBatch>(0).events) {
      if (event.number > request.after) {
        page.last = event.number;
        page.events.push_back(std::move(event));
      }
    }
  }
  page.missed = request.after > 0 && !page.events.empty() &&
                page.events.front().number > request.after + 1 &&
                !store_.query("SELECT 1 FROM events WHERE last <= ? LIMIT 1", request.after).next();
  return page;
}

}  // namespace gridq::live
