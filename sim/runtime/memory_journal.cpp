#include "sim/runtime/memory_journal.hpp"

namespace gridq::sim {
namespace {

constexpr std::size_t most_remembered = 20'000;

TaskRange tasks_of(const Arrival& arrival) { return {std::min(arrival.tasks, 1U), arrival.tasks}; }

}  // namespace

JobId MemoryJournal::submit(const WorkloadConfig& workload, const Arrival& arrival,
                            std::optional<Speed> best_speed) {
  succeeded_.push_back(false);
  const JobId id{succeeded_.size()};
  const TaskRange tasks = tasks_of(arrival);
  if (!best_speed) {
    unsuccessful_[id].add(tasks);
    for (std::uint32_t task = tasks.first; task <= tasks.last; ++task) {
      on_outcome_({.workload = workload, .arrival = arrival.of_task(task), .ended = arrival.time},
                  {});
    }
    return id;
  }
  const Entry& entry = open_[id] = {&workload, arrival, *best_speed, TaskSet{{&tasks, 1}}};
  if (broker_ != nullptr) {
    hand_over(id, entry);
    if (Forecaster* const forecaster = broker_->forecaster()) {
      forecaster->promise(*broker_->open_job(id));
    }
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
                 .all_succeeded = entry.all_succeeded,
                 .spent = entry.spent};
  job.terms.input_size = arrival.input + entry.workload->shared_input;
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
    tried.record = record;
    tried.started = record.under_way ? tried.started : std::nullopt;
    return;
  }
  if (record.state != TaskState::completed) {
    unsuccessful_[record.job].add(record.tasks);
  }
  entry.spent += record.tries.cost;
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
               .alone = arrival.program.work / entry.best_speed,
               .rationale = record.rationale,
               .cost = record.tries.cost},
              record.resource);
}

void MemoryJournal::close(JobId job, bool succeeded) {
  succeeded_[static_cast<std::size_t>(job) - 1] = succeeded;
  open_.erase(job);
}

std::vector<TaskRange> MemoryJournal::unsuccessful(JobId job) {
  const auto found = unsuccessful_.find(job);
  return found == unsuccessful_.end() ? std::vector<TaskRange>{} : found->second.ranges();
}

MemoryJournal::Tried& MemoryJournal::tried_in(Ticket ticket) {
  const TaskId task = tasks_by_ticket_.at(ticket);
  return open_.at(task.job).tried.at(task.task);
}

void MemoryJournal::note_checkpoint(Ticket ticket, double share_left) {
  if (tasks_by_ticket_.contains(ticket)) {
    Tried& tried = tried_in(ticket);
    tried.share_left_next = tried.share_left * share_left;
  }
}

std::optional<std::string> MemoryJournal::deliver(Ticket ticket, bool /*succeeded*/) {
  Tried& tried = tried_in(ticket);
  tried.share_left = tried.share_left_next;
  return {};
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
  const Entry& entry = open_.at(task.job);
  Arrival arrival = entry.arrival.of_task(task.task);
  Tried& tried = tried_in(ticket);
  tried.share_left_next = tried.share_left;
  arrival.program.work = arrival.program.work * tried.share_left;
  const Bytes shared = entry.workload->shared_input;
  Packed packed{.program = arrival.program.bytes(), .input_size = arrival.input + shared};
  if (tried.is_cacheable) {
    packed.cacheable.push_back({.digest = std::to_string(arrival.program.workload),
                                .size = shared,
                                .stream_size = shared});
  }
  return packed;
}

bool MemoryJournal::list_input(Ticket ticket, std::uint8_t /*stream_version*/, Bytes cache) {
  const Bytes shared = open_.at(tasks_by_ticket_.at(ticket).job).workload->shared_input;
  tried_in(ticket).is_cacheable = shared > Bytes{} && shared <= cache;
  return true;
}

Bytes MemoryJournal::narrow_input(const Wanted& wanted) {
  const TaskId task = tasks_by_ticket_.at(wanted.ticket);
  return *data_size(task) +
         (wanted.files.empty() ? Bytes{} : open_.at(task.job).workload->shared_input);
}

std::vector<KeyedFile> MemoryJournal::take_large_files(Ticket ticket) {
  const TaskId task = tasks_by_ticket_.at(ticket);
  if (!std::exchange(tried_in(ticket).is_cacheable, false)) {
    return {};
  }
  return {{input_keys(task), open_.at(task.job).workload->shared_input}};
}

std::vector<std::uint64_t> MemoryJournal::input_keys(TaskId task) {
  return {open_.at(task.job).arrival.program.workload};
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
