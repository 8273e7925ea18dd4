#include "sim/runtime/memory_journal.hpp"

namespace gridq::sim {
namespace {

constexpr std::size_t most_remembered = 20'000;

TaskRange tasks_of(const Arrival& arrival) { return {std::min(arrival.tasks, 1U), arrival.tasks}; }

}  // namespace

JobId MemoryJournal::submit(const WorkloadConfig& workload, const Arrival& arrival,
                            std::vector<JobId> after, std::optional<Speed> best_speed) {
  succeeded_.push_back(false);
  const JobId id{succeeded_.size()};
  const TaskRange tasks = tasks_of(arrival);
  if (!best_speed) {
    for (std::uint32_t task = tasks.first; task <= tasks.last; ++task) {
      on_outcome_({.workload = workload, .arrival = arrival.of_task(task), .ended = arrival.time},
                  {});
    }
    return id;
  }
  const Entry& entry =
      open_[id] = {&workload, arrival, std::move(after), *best_speed, TaskSet{{&tasks, 1}}};
  if (broker_ != nullptr) {
    hand_over(id, entry);
  }
  return id;
}

void MemoryJournal::attach(Broker* broker) {
  broker_ = broker;
  tasks_by_ticket_.clear();
  if (broker_ == nullptr) {
    return;
  }
  for (const HistoryRecord& record : remembered_) {
    broker_->recall(record);
  }
  for (const auto& [id, entry] : open_) {
    hand_over(id, entry);
  }
}

void MemoryJournal::hand_over(JobId id, const Entry& entry) {
  const Arrival& arrival = entry.arrival;
  ResumedJob job{.id = id,
                 .terms = arrival.terms,
                 .age = clock_.now() - arrival.time,
                 .fresh = entry.fresh,
                 .all_succeeded = entry.all_succeeded};
  job.terms.after = entry.after;
  job.terms.input_size = arrival.input;
  job.terms.data_size = arrival.tasks > 1 ? arrival.input : Bytes{};
  for (const auto& [task, tried] : entry.tried) {
    job.tried.push_back(tried.record);
  }
  broker_->resume(std::move(job));
}

void MemoryJournal::record(const TaskRecord& record) {
  Entry& entry = open_.at(record.job);
  entry.fresh.take(record.tasks);
  if (!is_final(record.state)) {
    Tried& tried = entry.tried[record.tasks.first];
    tried = {record, record.under_way ? tried.started : std::nullopt};
    return;
  }
  entry.all_succeeded = entry.all_succeeded && record.state == TaskState::completed;
  for (std::uint32_t task = record.tasks.first; task <= record.tasks.last; ++task) {
    conclude(entry, record, task);
    entry.tried.erase(task);
  }
}

void MemoryJournal::conclude(const Entry& entry, const TaskRecord& record, std::uint32_t task) {
  const Arrival arrival = entry.arrival.of_task(task);
  const auto tried = entry.tried.find(task);
  on_outcome_({.workload = *entry.workload,
               .arrival = arrival,
               .state = record.state,
               .missed = record.state != TaskState::completed || record.late,
               .attempts = record.tries.dispatches,
               .started = tried != entry.tried.end() ? tried->second.started : std::nullopt,
               .computing = record.usage.wall,
               .ended = clock_.now(),
               .paused = record.usage.paused,
               .cpu = record.usage.cpu,
               .alone = arrival.program.work / entry.best_speed},
              record.resource);
}

void MemoryJournal::close(JobId job, bool succeeded) {
  succeeded_[static_cast<std::size_t>(job) - 1] = succeeded;
  open_.erase(job);
}

void MemoryJournal::note_start(Ticket ticket) {
  if (const auto task = tasks_by_ticket_.find(ticket); task != tasks_by_ticket_.end()) {
    open_.at(task->second.job).tried.at(task->second.task).started = clock_.now();
  }
}

void MemoryJournal::fail_open_jobs() {
  for (auto& [id, entry] : open_) {
    std::vector<TaskRange> left = entry.fresh.ranges();
    for (const auto& [task, tried] : entry.tried) {
      left.push_back({task, task});
    }
    for (const TaskRange tasks : left) {
      record({.job = id, .tasks = tasks, .state = TaskState::failed});
    }
  }
  open_.clear();
}

std::optional<Bytes> MemoryJournal::data_size(TaskId task) {
  return open_.at(task.job).arrival.of_task(task.task).input;
}

AttemptFiles::Packed MemoryJournal::pack(Ticket ticket) {
  const TaskId task = tasks_by_ticket_.at(ticket);
  const Arrival arrival = open_.at(task.job).arrival.of_task(task.task);
  return {.program = arrival.program.bytes(), .input_size = arrival.input};
}

void MemoryJournal::add(HistoryRecord record) {
  if (remembers_) {
    remembered_.push_back(record);
  }
  if (remembered_.size() > most_remembered) {
    remembered_.pop_front();
  }
  if (history_ != nullptr) {
    history_->add(std::move(record));
  }
}

}  // namespace gridq::sim
